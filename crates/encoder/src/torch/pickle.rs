//! Python's pickles, as plain data: nothing that one names is ever called.
//!
//! candle has such a parser too, but it trusts lengths, copies what is referred to twice, and panics on a short
//! tuple. Here objects refer to each other by number, so neither nesting nor repetition can grow.

use std::collections::HashMap;

/// BERT-large's checkpoint has some 20,000.
const MOST_OBJECTS: usize = 1_000_000;

/// An object's number.
pub(super) type Id = usize;

enum Object<'a> {
    Number(i64),
    /// A string, or the name of a class without its module.
    Text(&'a [u8]),
    /// A tuple, a list, or a dictionary's keys and values in turn.
    Items(Vec<Id>),
    /// A function and its arguments.
    Call(Id, Id),
    Other,
}

#[derive(Default)]
pub(super) struct Pickle<'a> {
    objects: Vec<Object<'a>>,
}

fn little_endian(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .rev()
        .fold(0, |sum, &byte| sum << 8 | usize::from(byte))
}

impl<'a> Pickle<'a> {
    /// Takes one pickle of protocol 2 from the start of `bytes`, and returns it with its outermost object.
    pub fn read(bytes: &mut &'a [u8]) -> Option<(Self, Id)> {
        let (mut pickle, mut stack, mut marks, mut memo) =
            (Self::default(), Vec::new(), Vec::new(), HashMap::new());
        let last =
            |stack: &mut Vec<Id>, from: usize| (from <= stack.len()).then(|| stack.split_off(from));
        for _ in 0..MOST_OBJECTS {
            let code = *bytes.split_off_first()?;
            let argument = bytes.split_off(
                ..match code {
                    0x80 | 0x8a | b'q' | b'h' | b'K' | b'U' => 1,
                    b'M' => 2,
                    b'r' | b'j' | b'J' | b'X' | b'T' => 4,
                    b'G' => 8,
                    _ => 0,
                },
            )?;
            let number = little_endian(argument);
            let object = match code {
                b'.' => return Some((pickle, stack.pop()?)),
                b'K' | b'M' | b'J' => Object::Number((number as i32).into()),
                0x8a => Object::Number(little_endian(bytes.split_off(..number)?) as i64),
                b'X' | b'U' | b'T' => Object::Text(bytes.split_off(..number)?),
                b'c' => {
                    let mut line =
                        || bytes.split_off(..=bytes.iter().position(|&byte| byte == b'\n')?);
                    Object::Text(line().and_then(|_| line())?.trim_ascii_end())
                }
                b'N' | b'G' | 0x88 | 0x89 => Object::Other,
                b')' | b']' | b'}' => Object::Items(Vec::new()),
                b't' | b'd' | b'l' => Object::Items(last(&mut stack, marks.pop()?)?),
                0x85..=0x87 => Object::Items(
                    stack.split_off(stack.len().checked_sub(usize::from(code - 0x84))?),
                ),
                b'R' | 0x81 => match (stack.pop()?, stack.pop()?) {
                    (_, class) if pickle.text(class) == Some(b"OrderedDict") => {
                        Object::Items(Vec::new())
                    }
                    (arguments, function) => Object::Call(function, arguments),
                },
                // The rest make no object.
                _ => {
                    match code {
                        0x80 | b'Q' => {}
                        b'(' => marks.push(stack.len()),
                        b'q' | b'r' => _ = memo.insert(number, *stack.last()?),
                        b'h' | b'j' => stack.push(*memo.get(&number)?),
                        b'b' => _ = stack.pop()?,
                        b'a' | b's' | b'e' | b'u' => {
                            let from = match code {
                                b'a' => stack.len().checked_sub(1)?,
                                b's' => stack.len().checked_sub(2)?,
                                _ => marks.pop()?,
                            };
                            let more = last(&mut stack, from)?;
                            let Object::Items(items) = &mut pickle.objects[*stack.last()?] else {
                                return None;
                            };
                            items.extend(more);
                        }
                        _ => return None,
                    }
                    continue;
                }
            };
            stack.push(pickle.objects.len());
            pickle.objects.push(object);
        }
        None
    }

    pub fn size(&self, id: Id) -> Option<usize> {
        if let Object::Number(number) = self.objects[id] {
            number.try_into().ok()
        } else {
            None
        }
    }

    pub fn text(&self, id: Id) -> Option<&'a [u8]> {
        if let Object::Text(text) = self.objects[id] {
            Some(text)
        } else {
            None
        }
    }

    pub fn items(&self, id: Id) -> Option<&[Id]> {
        if let Object::Items(items) = &self.objects[id] {
            Some(items)
        } else {
            None
        }
    }

    /// The arguments, if the object is a call of this function.
    pub fn call(&self, id: Id, name: &str) -> Option<&[Id]> {
        let Object::Call(function, arguments) = self.objects[id] else {
            return None;
        };
        self.items(arguments)
            .filter(|_| self.text(function) == Some(name.as_bytes()))
    }
}
