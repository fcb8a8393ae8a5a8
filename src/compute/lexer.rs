//! Splits the text of a formula into numbers, names and symbols.

/// The symbols of a formula. The longer ones come first, so that `**` is not taken for two `*`.
const SYMBOLS: [&str; 20] = [
    "**", "//", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "&", "|", "^", "~", "<", ">", "(",
    ")", ",",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Number(&'a str),
    Name(&'a str),
    Symbol(&'a str),
    /// A character that starts no token.
    Stray,
    End,
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character > '\u{a0}'
}

/// The length of the number at the start of `text`. It takes in any letters that follow, so that
/// `2x` is one bad number rather than two tokens.
fn number_length(text: &str) -> usize {
    let mut previous = 0;
    let ends_number = |byte: u8| {
        let is_exponent_sign = matches!((previous, byte), (b'e' | b'E', b'+' | b'-'));
        previous = byte;
        !(byte.is_ascii_alphanumeric() || byte == b'.' || is_exponent_sign)
    };
    text.bytes().position(ends_number).unwrap_or(text.len())
}

/// The token at the start of `text`, which has no leading spaces, and how many bytes it takes.
pub(super) fn first_token(text: &str) -> (Token<'_>, usize) {
    let Some(first) = text.chars().next() else {
        return (Token::End, 0);
    };
    if first.is_ascii_digit() || first == '.' {
        let length = number_length(text);
        return (Token::Number(&text[..length]), length);
    }
    if is_name_character(first) {
        let length = text
            .find(|next| !is_name_character(next))
            .unwrap_or(text.len());
        return (Token::Name(&text[..length]), length);
    }
    // Backticks let a name hold any other character.
    if let Some((name, _)) = text.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
        return (Token::Name(name), name.len() + 2);
    }
    match SYMBOLS.iter().find(|symbol| text.starts_with(*symbol)) {
        Some(symbol) => (Token::Symbol(symbol), symbol.len()),
        None => (Token::Stray, first.len_utf8()),
    }
}
