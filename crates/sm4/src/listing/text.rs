//! Writing text in pieces. A listing is mostly short words and small numbers, on which `std::fmt` would spend
//! several times the rest of the work, so a line is a tuple of [`Piece`]s that append themselves.

use dxshade_base::vkd3d::Scientific;
use dxshade_base::{Mask, Swizzle};

pub(super) trait Piece {
    fn append_to(self, out: &mut String);
}

pub(super) trait Put {
    fn put(&mut self, piece: impl Piece);

    /// A line of the comment header that is not empty.
    #[inline]
    fn comment(&mut self, piece: impl Piece) {
        self.put(("// ", piece, '\n'));
    }
}

impl Put for String {
    #[inline]
    fn put(&mut self, piece: impl Piece) {
        piece.append_to(self);
    }
}

/// Declares how each of some types is written.
macro_rules! pieces {
    ($($([$($generics:tt)*])? $value:ident: $type:ty => |$out:ident| $body:expr;)*) => {$(
        impl$(<$($generics)*>)? Piece for $type {
            #[inline]
            fn append_to(self, $out: &mut String) {
                let $value = self;
                $body;
            }
        }
    )*};
}

/// Eight hexadecimal digits after `0x`.
pub(super) struct Hex(pub u32);

pub(super) struct Spaces(pub usize);

/// A piece at the left or the right of a column of this width, which it may overflow.
pub(super) struct Left<P>(pub usize, pub P);
pub(super) struct Right<P>(pub usize, pub P);

/// A name from the input, which must not break its line or command a terminal.
#[derive(Clone, Copy)]
pub(super) struct Name<'a>(pub &'a str);

/// The items of an iterator, with a separator between them.
pub(super) struct Joined<I>(pub &'static str, pub I);

/// Whatever a closure appends.
pub(super) struct With<F: FnOnce(&mut String)>(pub F);

pieces! {
    text: &str => |out| out.push_str(text);
    character: char => |out| out.push(character);
    number: u32 => |out| if number < 10 { out.push(digit(number.into())) } else { decimal(out, number.into()) };
    number: u64 => |out| decimal(out, number);
    number: u16 => |out| out.put(u32::from(number));
    number: u8 => |out| out.put(u32::from(number));
    number: i32 => |out| out.put(((number < 0).then_some('-'), number.unsigned_abs()));
    mask: Mask => |out| mask.lanes().for_each(|lane| out.push(lane_name(lane)));
    swizzle: Swizzle => |out| out.push_str(SWIZZLES.get(4 * usize::from(swizzle.0)..).map_or("", |rest| &rest[..4]));
    number: Scientific => |out| Scientific::append_to(number, out);
    hex: Hex => |out| hexadecimal(out, hex.0);
    count: Spaces => |out| spaces(count.0).for_each(|run| out.push_str(run));
    name: Name<'_> => |out| printable(out, name.0);
    [P: Piece] piece: Option<P> => |out| if let Some(piece) = piece { out.put(piece) };
    [P: Piece] column: Left<P> => |out| left(out, column.0, column.1);
    [P: Piece] column: Right<P> => |out| right(out, column.0, column.1);
    [I: IntoIterator<Item: Piece>] list: Joined<I> => |out| joined(out, list.0, list.1);
    [F: FnOnce(&mut String)] with: With<F> => |out| with.0(out);
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Piece, $($rest: Piece),*> Piece for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn append_to(self, out: &mut String) {
                let ($first, $($rest),*) = self;
                out.put($first);
                $(out.put($rest);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J);

/// The four letters of each swizzle, in the order of their numbers.
static SWIZZLES: &str = {
    const LETTERS: [u8; 1024] = {
        let (mut letters, mut index) = ([0; 1024], 0);
        while index < letters.len() {
            letters[index] = lane_name(Swizzle((index / 4) as u8).lane(index as u8 % 4)) as u8;
            index += 1;
        }
        letters
    };
    match str::from_utf8(&LETTERS) {
        Ok(letters) => letters,
        Err(_) => panic!("lanes have ASCII names"),
    }
};

#[inline]
pub(super) const fn lane_name(lane: u8) -> char {
    ascii(b"xyzw"[lane as usize % 4])
}

/// The mask shows the compiler that the character takes one byte of UTF-8.
#[inline]
const fn ascii(byte: u8) -> char {
    (byte & 0x7f) as char
}

#[inline]
pub(super) fn digit(number: u64) -> char {
    char::from(b'0' + (number % 10) as u8)
}

fn decimal(out: &mut String, number: u64) {
    if number >= 10 {
        decimal(out, number / 10);
    }
    out.push(digit(number));
}

fn hexadecimal(out: &mut String, word: u32) {
    out.push_str("0x");
    out.extend((0..8).rev().map(|nibble| ascii(b"0123456789abcdef"[word as usize >> (4 * nibble) & 15])));
}

fn spaces(count: usize) -> impl Iterator<Item = &'static str> {
    const RUN: &str = "                                        ";
    (0..count).step_by(RUN.len()).map(move |done| &RUN[..RUN.len().min(count - done)])
}

fn printable(out: &mut String, name: &str) {
    if name.bytes().all(|byte| (b' '..0x7f).contains(&byte)) {
        return out.push_str(name);
    }
    out.extend(name.chars().map(|letter| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter }));
}

fn left(out: &mut String, width: usize, piece: impl Piece) {
    let start = out.len();
    out.put(piece);
    out.put(Spaces(width.saturating_sub(out.len() - start)));
}

fn right(out: &mut String, width: usize, piece: impl Piece) {
    let start = out.len();
    out.put(piece);
    spaces(width.saturating_sub(out.len() - start)).for_each(|run| out.insert_str(start, run));
}

#[inline]
fn joined(out: &mut String, separator: &str, items: impl IntoIterator<Item: Piece>) {
    for (index, item) in items.into_iter().enumerate() {
        out.put(((index != 0).then_some(separator), item));
    }
}
