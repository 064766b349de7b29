//! Literals, and the operators that PTX evaluates while it compiles.

use super::Operand;
use crate::Problem;

pub fn literal(text: &str) -> Result<Operand<'static>, Problem> {
    let lower = text.to_ascii_lowercase();
    let integer = |digits: &str, radix| {
        let value = u64::from_str_radix(digits.strip_suffix('u').unwrap_or(digits), radix);
        value.ok().map(|value| Operand::Integer(value as i64))
    };
    let value = match lower.split_at_checked(2) {
        Some(("0x", digits)) => integer(digits, 16),
        Some(("0b", digits)) => integer(digits, 2),
        Some(("0f", digits)) if digits.len() == 8 => u32::from_str_radix(digits, 16).ok().map(Operand::Single),
        Some(("0d", digits)) if digits.len() == 16 => u64::from_str_radix(digits, 16).ok().map(Operand::Double),
        _ if lower.contains(['.', 'e']) => lower.parse().ok().map(|value: f64| Operand::Double(value.to_bits())),
        _ => integer(&lower, if lower.starts_with('0') { 8 } else { 10 }),
    };
    value.ok_or_else(|| Problem::syntax(format!("`{text}` is not a number")))
}

pub fn unary<'a>(symbol: &str, operand: Operand<'a>) -> Result<Operand<'a>, Problem> {
    Ok(match (symbol, operand) {
        ("+", constant @ (Operand::Integer(_) | Operand::Single(_) | Operand::Double(_))) => constant,
        ("-", Operand::Integer(value)) => Operand::Integer(value.wrapping_neg()),
        ("-", Operand::Single(bits)) => Operand::Single(bits ^ (1 << 31)),
        ("-", Operand::Double(bits)) => Operand::Double(bits ^ (1 << 63)),
        ("-", register @ (Operand::Name(..) | Operand::Bound(..))) => Operand::Minus(Box::new(register)),
        ("~", Operand::Integer(value)) => Operand::Integer(!value),
        ("!", Operand::Integer(value)) => Operand::Integer((value == 0).into()),
        ("!", register @ (Operand::Name(..) | Operand::Bound(..))) => Operand::Not(Box::new(register)),
        (_, operand) => return Err(Problem::syntax(format!("`{symbol}` does not apply to `{operand}`"))),
    })
}

/// As in C, from the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub fn precedence(symbol: &str) -> Option<usize> {
    OPERATORS.iter().position(|level| level.contains(&symbol))
}

pub fn binary(left: i64, symbol: &str, right: i64) -> Result<i64, Problem> {
    Ok(match symbol {
        "/" | "%" if right == 0 => return Err(Problem::syntax("a constant is divided by zero")),
        "/" => left.wrapping_div(right),
        "%" => (left as u64 % right as u64) as i64,
        "*" => left.wrapping_mul(right),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "&" => left & right,
        "^" => left ^ right,
        "|" => left | right,
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "&&" => (left != 0 && right != 0).into(),
        "||" => (left != 0 || right != 0).into(),
        _ => return Err(Problem::syntax(format!("`{symbol}` is not an operator"))),
    })
}
