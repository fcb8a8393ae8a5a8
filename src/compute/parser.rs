//! Parses a formula by Python's rules of precedence, and adds its steps to a program.

use super::lexer::{Token, first_token};
use super::operators::Operator;
use super::{Program, Term};
use crate::json;
use crate::prelude::*;

/// The most bytes in the text of one formula.
pub const MAX_FORMULA_LENGTH: usize = 4096;
/// How deep brackets, calls, signs and powers may be nested.
pub const MAX_FORMULA_DEPTH: usize = 64;

/// An error shows this many characters on either side of the mistake.
const SHOWN_CHARACTERS: usize = 30;

const COMPARISON_PRECEDENCE: u8 = 1;
const SIGN_PRECEDENCE: u8 = 7;

/// The operator that a symbol stands for, and its precedence. A higher precedence binds tighter.
fn binary_operator(symbol: &str) -> Option<(Operator, u8)> {
    Some(match symbol {
        "<" => (Operator::Less, COMPARISON_PRECEDENCE),
        "<=" => (Operator::LessOrEqual, COMPARISON_PRECEDENCE),
        ">" => (Operator::Greater, COMPARISON_PRECEDENCE),
        ">=" => (Operator::GreaterOrEqual, COMPARISON_PRECEDENCE),
        "==" => (Operator::Equal, COMPARISON_PRECEDENCE),
        "!=" => (Operator::NotEqual, COMPARISON_PRECEDENCE),
        "|" => (Operator::Or, 2),
        "^" => (Operator::Xor, 3),
        "&" => (Operator::And, 4),
        "+" => (Operator::Add, 5),
        "-" => (Operator::Subtract, 5),
        "*" => (Operator::Multiply, 6),
        "/" => (Operator::Divide, 6),
        "//" => (Operator::FloorDivide, 6),
        "%" => (Operator::Remainder, 6),
        "**" => (Operator::Power, 8),
        _ => return None,
    })
}

/// Gives the term that a name stands for, or `None` if there is no such operand.
pub type Operands<'a> = dyn FnMut(&str) -> Result<Option<Term>> + 'a;

struct Parser<'a, 'b> {
    program: &'a mut Program,
    operands: &'a mut Operands<'b>,
    text: &'a str,
    token: Token<'a>,
    /// Where the token starts and ends in the text.
    start: usize,
    end: usize,
    /// The position in the text that an error points to: the start of what is being parsed.
    error_position: usize,
}

impl Parser<'_, '_> {
    fn advance(&mut self) {
        let rest = self.text[self.end..].trim_ascii_start();
        let (token, length) = first_token(rest);
        self.token = token;
        self.start = self.text.len() - rest.len();
        self.end = self.start + length;
    }

    /// Passes over the symbol if it comes next, and returns whether it did.
    fn skip(&mut self, symbol: &str) -> bool {
        let is_next = self.token == Token::Symbol(symbol);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn unexpected(&mut self, expected: &str) -> Error {
        self.error_position = self.start;
        match self.token {
            Token::End => error!(InvalidValue, "expected {expected}, but the formula ends"),
            Token::Name("and" | "or" | "not") => {
                error!(InvalidValue, "use &, | and ~ in place of and, or and not")
            }
            _ => {
                let found = &self.text[self.start..self.end];
                error!(InvalidValue, "expected {expected}, not \"{found}\"")
            }
        }
    }

    fn expect(&mut self, symbol: &str, expected: &str) -> Result<()> {
        if self.skip(symbol) {
            Ok(())
        } else {
            Err(self.unexpected(expected))
        }
    }

    /// Parses terms that are joined by operators of at least this precedence.
    fn expression(&mut self, least_precedence: u8, depth: usize) -> Result<Term> {
        let mut left = self.operand(depth)?;
        let mut is_comparison = false;
        while let Token::Symbol(symbol) = self.token
            && let Some((operator, precedence)) = binary_operator(symbol)
            && precedence >= least_precedence
        {
            let place = self.start;
            if is_comparison {
                self.error_position = place;
                fail!(
                    InvalidValue,
                    "comparisons cannot be chained; write (a < b) & (b < c)"
                );
            }
            self.advance();
            // A power binds to the right, and its exponent may have a sign.
            let right = if operator == Operator::Power {
                self.expression(SIGN_PRECEDENCE, depth + 1)?
            } else {
                self.expression(precedence + 1, depth)?
            };
            self.error_position = place;
            left = self.program.binary(operator, &left, &right)?;
            is_comparison = precedence == COMPARISON_PRECEDENCE;
        }
        Ok(left)
    }

    /// Parses a number, a name, a call, something in brackets, or any of those after a sign.
    fn operand(&mut self, depth: usize) -> Result<Term> {
        let place = self.start;
        self.error_position = place;
        if depth > MAX_FORMULA_DEPTH {
            fail!(
                LimitExceeded,
                "a formula may be nested at most {MAX_FORMULA_DEPTH} deep"
            );
        }
        let token = self.token;
        let is_start = match token {
            Token::Symbol(symbol) => matches!(symbol, "(" | "-" | "+" | "~"),
            Token::Number(_) | Token::Name(_) => token != Token::Name("not"),
            Token::Stray | Token::End => false,
        };
        if !is_start {
            return Err(self.unexpected("a name, a number or \"(\""));
        }
        self.advance();
        match token {
            Token::Number(digits) => self.number(digits),
            Token::Name(name) if self.skip("(") => {
                let arguments = self.arguments(depth + 1)?;
                self.error_position = place;
                self.program.call(name, &arguments)
            }
            Token::Name(name) => self.name(name),
            Token::Symbol("(") => {
                let inner = self.expression(0, depth + 1)?;
                self.expect(")", "an operator or \")\"")?;
                Ok(inner)
            }
            _ => {
                let inner = self.expression(SIGN_PRECEDENCE, depth + 1)?;
                self.error_position = place;
                match token {
                    Token::Symbol("-") => self.program.negate(&inner),
                    Token::Symbol("~") => self.program.invert(&inner),
                    _ => Ok(inner),
                }
            }
        }
    }

    /// Parses what follows the opening bracket of a call.
    fn arguments(&mut self, depth: usize) -> Result<Vec<Term>> {
        let mut arguments = vec![self.expression(0, depth)?];
        while self.skip(",") {
            arguments.push(self.expression(0, depth)?);
        }
        self.expect(")", "an operator, \",\" or \")\"")?;
        Ok(arguments)
    }

    fn number(&mut self, digits: &str) -> Result<Term> {
        if let Ok(integer) = digits.parse::<u64>() {
            return self.program.integer(integer.into());
        }
        match json::float(&digits.into()) {
            Some(float) => Ok(self.program.float(float)),
            None => fail!(InvalidValue, "\"{digits}\" is not a number"),
        }
    }

    fn name(&mut self, name: &str) -> Result<Term> {
        if let Some(operand) = (self.operands)(name)? {
            return Ok(operand);
        }
        let float = match name {
            "nan" | "NaN" => f64::NAN,
            "inf" | "Infinity" => f64::INFINITY,
            "pi" => core::f64::consts::PI,
            "e" => core::f64::consts::E,
            "True" | "true" => return Ok(self.program.boolean(true)),
            "False" | "false" => return Ok(self.program.boolean(false)),
            _ => fail!(InvalidValue, "there is no operand \"{name}\""),
        };
        Ok(self.program.float(float))
    }

    fn whole_text(&mut self) -> Result<Term> {
        self.advance();
        let term = self.expression(0, 0)?;
        if self.token != Token::End {
            return Err(self.unexpected("an operator"));
        }
        Ok(term)
    }
}

/// Adds the column of the mistake to an error's message, and shows the text around it with a `^`
/// beneath.
fn with_error_position(mut error: Error, text: &str, place: usize) -> Error {
    let column = text[..place].chars().count();
    let skipped = column.saturating_sub(SHOWN_CHARACTERS);
    let shown = text.chars().skip(skipped).take(2 * SHOWN_CHARACTERS);
    let line: String = shown.map(|character| character.max(' ')).collect();
    let indent = " ".repeat(column - skipped);
    let message = &error.message;
    error.message = format!(
        "{message}, at column {}:\n  {line}\n  {indent}^",
        column + 1
    );
    error
}

impl Program {
    /// Adds the steps of a formula. `operands` says what each name in it stands for.
    pub fn formula(&mut self, text: &str, operands: &mut Operands) -> Result<Term> {
        if text.len() > MAX_FORMULA_LENGTH {
            fail!(
                LimitExceeded,
                "a formula may have at most {MAX_FORMULA_LENGTH} bytes, not {}",
                text.len()
            );
        }
        let mut parser = Parser {
            program: self,
            operands,
            text,
            token: Token::End,
            start: 0,
            end: 0,
            error_position: 0,
        };
        let parsed = parser.whole_text();
        parsed.map_err(|error| with_error_position(error, text, parser.error_position))
    }
}
