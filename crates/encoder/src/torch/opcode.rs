//! The opcodes of pickle's protocol 2 that checkpoints use, under their names in Python's `pickletools`.

// Framing.
pub const PROTO: u8 = 0x80;
pub const STOP: u8 = b'.';
pub const MARK: u8 = b'(';

// Single values.
pub const NONE: u8 = b'N';
pub const NEWTRUE: u8 = 0x88;
pub const NEWFALSE: u8 = 0x89;
pub const BININT: u8 = b'J';
pub const BININT1: u8 = b'K';
pub const BININT2: u8 = b'M';
pub const LONG1: u8 = 0x8a;
pub const BINFLOAT: u8 = b'G';
pub const BINSTRING: u8 = b'T';
pub const SHORT_BINSTRING: u8 = b'U';
pub const BINUNICODE: u8 = b'X';

// Containers.
pub const EMPTY_TUPLE: u8 = b')';
pub const EMPTY_LIST: u8 = b']';
pub const EMPTY_DICT: u8 = b'}';
pub const TUPLE: u8 = b't';
pub const TUPLE1: u8 = 0x85;
pub const TUPLE2: u8 = 0x86;
pub const TUPLE3: u8 = 0x87;
pub const LIST: u8 = b'l';
pub const DICT: u8 = b'd';
pub const APPEND: u8 = b'a';
pub const APPENDS: u8 = b'e';
pub const SETITEM: u8 = b's';
pub const SETITEMS: u8 = b'u';

// Classes and their instances.
pub const GLOBAL: u8 = b'c';
pub const REDUCE: u8 = b'R';
pub const NEWOBJ: u8 = 0x81;
pub const BUILD: u8 = b'b';
pub const BINPERSID: u8 = b'Q';

// The memo, which holds objects that are used again.
pub const BINPUT: u8 = b'q';
pub const LONG_BINPUT: u8 = b'r';
pub const BINGET: u8 = b'h';
pub const LONG_BINGET: u8 = b'j';

/// How many bytes follow an opcode. For a string or a long integer, they give the length of the rest.
pub fn argument_length(opcode: u8) -> usize {
    match opcode {
        PROTO | BININT1 | LONG1 | SHORT_BINSTRING | BINPUT | BINGET => 1,
        BININT2 => 2,
        BININT | BINSTRING | BINUNICODE | LONG_BINPUT | LONG_BINGET => 4,
        BINFLOAT => 8,
        _ => 0,
    }
}
