//! Python's pickles, as plain data: nothing that one names is ever called.
//!
//! candle has such a parser too, but it trusts lengths, copies what is referred to twice, and panics on a short
//! tuple. Here objects refer to each other by number, so neither nesting nor repetition can grow.

use std::collections::HashMap;

use super::opcode::*;

/// BERT-large's checkpoint has some 20,000.
const MOST_INSTRUCTIONS: usize = 1_000_000;

/// An object's index among those of its pickle.
pub(super) type ObjectId = usize;

enum Object<'a> {
    Number(i64),
    /// A string, or the name of a class without its module.
    Text(&'a [u8]),
    /// A tuple, a list, or a dictionary's keys and values in turn.
    Items(Vec<ObjectId>),
    Call {
        function: ObjectId,
        arguments: ObjectId,
    },
    /// A value that says nothing about a tensor.
    Other,
}

pub(super) struct Pickle<'a> {
    objects: Vec<Object<'a>>,
    /// The object that was pickled.
    pub root: ObjectId,
}

impl<'a> Pickle<'a> {
    /// Takes one pickle of protocol 2 from the start of `bytes`. Gives `None` if it is malformed.
    pub fn read(bytes: &mut &'a [u8]) -> Option<Self> {
        let mut machine = Unpickler::default();
        for _ in 0..MOST_INSTRUCTIONS {
            let opcode = *bytes.split_off_first()?;
            if opcode == STOP {
                return Some(Self {
                    root: machine.stack.pop()?,
                    objects: machine.objects,
                });
            }
            machine.execute(opcode, bytes)?;
        }
        None
    }

    /// The object's value, if it is a number that is not negative.
    pub fn size(&self, id: ObjectId) -> Option<usize> {
        match self.objects[id] {
            Object::Number(number) => number.try_into().ok(),
            _ => None,
        }
    }

    pub fn text(&self, id: ObjectId) -> Option<&'a [u8]> {
        match self.objects[id] {
            Object::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn items(&self, id: ObjectId) -> Option<&[ObjectId]> {
        match &self.objects[id] {
            Object::Items(items) => Some(items),
            _ => None,
        }
    }

    /// The arguments, if the object is a call of the function of this name.
    pub fn call(&self, id: ObjectId, name: &str) -> Option<&[ObjectId]> {
        match self.objects[id] {
            Object::Call {
                function,
                arguments,
            } if self.text(function)? == name.as_bytes() => self.items(arguments),
            _ => None,
        }
    }
}

/// The stack machine that a pickle is a program for. Its methods give `None` if the program is malformed.
#[derive(Default)]
struct Unpickler<'a> {
    objects: Vec<Object<'a>>,
    stack: Vec<ObjectId>,
    /// The height of the stack at each `MARK` that is still open.
    marks: Vec<usize>,
    memo: HashMap<usize, ObjectId>,
}

impl<'a> Unpickler<'a> {
    /// Executes one instruction, and takes its argument from `bytes`.
    fn execute(&mut self, opcode: u8, bytes: &mut &'a [u8]) -> Option<()> {
        let argument = little_endian(bytes.split_off(..argument_length(opcode))?);
        match opcode {
            // A persistent id is a tuple that describes a storage, and it stays on the stack as it is.
            PROTO | BINPERSID => {}
            MARK => self.marks.push(self.stack.len()),
            BINPUT | LONG_BINPUT => {
                self.memo.insert(argument, *self.stack.last()?);
            }
            BINGET | LONG_BINGET => self.stack.push(*self.memo.get(&argument)?),
            // An instance's state is of no interest.
            BUILD => {
                self.stack.pop()?;
            }
            APPEND | SETITEM | APPENDS | SETITEMS => {
                let more = match opcode {
                    APPEND => self.pop_last(1)?,
                    SETITEM => self.pop_last(2)?,
                    _ => self.pop_to_mark()?,
                };
                let Object::Items(items) = &mut self.objects[*self.stack.last()?] else {
                    return None;
                };
                items.extend(more);
            }
            _ => {
                let object = self.make_object(opcode, argument, bytes)?;
                self.stack.push(self.objects.len());
                self.objects.push(object);
            }
        }
        Some(())
    }

    fn make_object(
        &mut self,
        opcode: u8,
        argument: usize,
        bytes: &mut &'a [u8],
    ) -> Option<Object<'a>> {
        Some(match opcode {
            NONE | NEWTRUE | NEWFALSE | BINFLOAT => Object::Other,
            BININT | BININT1 | BININT2 => Object::Number((argument as i32).into()),
            LONG1 => Object::Number(little_endian(bytes.split_off(..argument)?) as i64),
            BINUNICODE | BINSTRING | SHORT_BINSTRING => Object::Text(bytes.split_off(..argument)?),
            GLOBAL => {
                let _module = take_line(bytes)?;
                Object::Text(take_line(bytes)?)
            }
            EMPTY_TUPLE | EMPTY_LIST | EMPTY_DICT => Object::Items(Vec::new()),
            TUPLE | LIST | DICT => Object::Items(self.pop_to_mark()?),
            TUPLE1 => Object::Items(self.pop_last(1)?),
            TUPLE2 => Object::Items(self.pop_last(2)?),
            TUPLE3 => Object::Items(self.pop_last(3)?),
            REDUCE | NEWOBJ => {
                let arguments = self.stack.pop()?;
                let function = self.stack.pop()?;
                if matches!(self.objects[function], Object::Text(b"OrderedDict")) {
                    Object::Items(Vec::new())
                } else {
                    Object::Call {
                        function,
                        arguments,
                    }
                }
            }
            _ => return None,
        })
    }

    fn pop_last(&mut self, count: usize) -> Option<Vec<ObjectId>> {
        let start = self.stack.len().checked_sub(count)?;
        Some(self.stack.split_off(start))
    }

    fn pop_to_mark(&mut self) -> Option<Vec<ObjectId>> {
        let count = self.stack.len().checked_sub(self.marks.pop()?)?;
        self.pop_last(count)
    }
}

fn take_line<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some(bytes.split_off(..=end)?.trim_ascii_end())
}

/// The high bytes of a number that is too long are dropped.
fn little_endian(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .rev()
        .fold(0, |number, &byte| (number << 8) | usize::from(byte))
}
