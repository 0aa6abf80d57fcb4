//! What a number, a string or a character stands for.

/// The value of an integer token, wrapped to 64 bits, and its suffix.
pub(crate) fn integer_value(text: &str) -> (u64, &str) {
    let number = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &number[2..]),
        [b'0', ..] => (8, number),
        _ => (10, number),
    };
    let digits = digits.chars().filter_map(|digit| digit.to_digit(16));
    (digits.fold(0, |value: u64, digit| value.wrapping_mul(radix).wrapping_add(digit.into())), &text[number.len()..])
}

/// What may follow `1.`, as Microsoft's C library prints it.
pub(crate) const NAMED_FLOATS: [(&str, f64); 4] =
    [("#INF", f64::INFINITY), ("#IND", -f64::NAN), ("#QNAN", f64::NAN), ("#SNAN", f64::NAN)];

/// The value of a floating-point token, and its suffix.
pub(crate) fn float_value(text: &str) -> (f64, &str) {
    let number = &text[..text.len() - usize::from(text.ends_with(['f', 'F', 'h', 'H', 'l', 'L']))];
    if let Ok(value) = number.parse() {
        return (value, &text[number.len()..]);
    }
    let named = NAMED_FLOATS.into_iter().find_map(|(name, value)| Some((value, text.split_once(name)?.1)));
    named.map_or((0.0, ""), |(value, rest)| (value, rest.trim_start_matches(|letter: char| letter.is_ascii_digit())))
}

/// Appends what a quoted token stands for.
pub(crate) fn unescape(token: &str, text: &mut String) {
    let mut characters = token[1..token.len() - 1].chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let (radix, most_digits) = if characters.next_if_eq(&'x').is_some() { (16, 2) } else { (8, 3) };
        let digits = std::iter::from_fn(|| characters.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
        if let Some(code) = digits.take(most_digits).reduce(|code, digit| code * radix + digit) {
            text.push(char::from(code as u8));
            continue;
        }
        characters.next_if_eq(&'\r');
        text.extend(characters.next().and_then(escaped));
    }
}

/// What a backslash and this character stand for. With the end of a line, they stand for nothing.
fn escaped(character: char) -> Option<char> {
    Some(match character {
        '\n' => return None,
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        other => other,
    })
}
