//! Rewrites the arguments of calls. Each is still evaluated once, and what stood between them stays.

use std::ops::Range;

use hipify_mappings::table::{Operand, Rewrite};

use crate::{brackets::Place, code::Code, edits::Edits, lexer::Kind};

/// The text of a call is copied once for each call around it, so those further in keep CUDA's name.
const MOST_NESTED: usize = 32;

/// The calls whose closing parenthesis is still to come.
#[derive(Default)]
pub struct Calls {
    open: Vec<Call>,
}

struct Call {
    /// The token of the function's name.
    name: usize,
    arguments: Vec<Range<usize>>,
    close: usize,
    rewrite: Rewrite,
    /// How many edits there were before it.
    earlier_edits: usize,
}

impl Calls {
    /// Begins to rewrite the call whose name is at `name`, if tokens show that it has `parameters` arguments.
    pub fn begin(
        &mut self,
        code: &Code,
        name: usize,
        parameters: usize,
        rewrite: Rewrite,
        edits: &Edits,
    ) -> Option<()> {
        let arguments = code.brackets().arguments(code.tokens, name + 1)?;
        let is_pack = |argument: &Range<usize>| {
            code.is_word(argument.end - 1, &["__VA_ARGS__"]) || code.is_after(argument.end, "...")
        };
        if arguments.len() != parameters || arguments.iter().any(is_pack) || self.open.len() == MOST_NESTED {
            return None;
        }
        let close = code.brackets().close(name + 1)?;
        self.open.push(Call { name, arguments, close, rewrite, earlier_edits: edits.len() });
        Some(())
    }

    /// Finishes the call that `tokens[index]` closes, if any.
    pub fn reach(&mut self, code: &Code, index: usize, edits: &mut Edits) {
        if let Some(call) = self.open.pop_if(|call| call.close == index) {
            call.write(code, edits);
        }
    }
}

impl Call {
    fn write(&self, code: &Code, edits: &mut Edits) {
        let mut inner = edits.split_off(self.earlier_edits);
        let arguments: Vec<_> =
            self.arguments.iter().map(|it| inner.take(code.source, code.span(it.clone()))).collect();
        let scope: &[u8] = if code.is_after(self.name, "::") { b"::" } else { b"" };
        let mut text = [scope, &self.call(code, &arguments)].concat();

        let is_dropped = |&position: &usize| self.rewrite.uses(position) == 0 && !self.is_simple(code, position);
        let dropped: Vec<_> = (0..arguments.len()).filter(is_dropped).collect();
        if !dropped.is_empty() {
            let effects = dropped.iter().map(|&position| [b"(void)(", &*arguments[position], b"), "].concat());
            text = [b"(", &*effects.collect::<Vec<_>>().concat(), &text, b")"].concat();
        }

        let declarations = self.rewrite.declarations.as_bytes();
        let mut tokens = self.name - scope.len()..self.close + 1;
        if !declarations.is_empty() {
            match statement(code, tokens.clone()) {
                Some(statement) => {
                    let target = &code.source[code.span(statement.clone()).start..code.span(tokens).start];
                    text = [b"{ ", declarations, b" ", target, &text, b"; }"].concat();
                    tokens = statement;
                }
                None => text = [b"({ ", declarations, b" ", &text, b"; })"].concat(),
            }
        }
        edits.replace(code.span(tokens), text);
    }

    fn call(&self, code: &Code, arguments: &[Vec<u8>]) -> Vec<u8> {
        let between =
            |left: usize, right: usize| &code.source[code.tokens[left].span().end..code.tokens[right].span().start];
        let first = self.arguments.first().map_or(self.close, |argument| argument.start);
        let mut text = [self.rewrite.function.as_bytes(), between(self.name, first)].concat();
        let mut commas = self.arguments.iter().skip(1).map(|argument| argument.start - 1);
        for (number, operand) in self.rewrite.operands.iter().enumerate() {
            if number > 0 {
                text.extend(commas.next().map_or(b", ".as_slice(), |comma| between(comma - 1, comma + 1)));
            }
            match *operand {
                Operand::Text(literal) => text.extend(literal.as_bytes()),
                Operand::Argument { cast, position } => {
                    text.extend(self.cast(code, cast, position, &arguments[position]))
                }
            }
        }
        let spare = commas.flat_map(|comma| [between(comma - 1, comma), between(comma, comma + 1)]);
        text.extend(spare.filter(|gap| gap.iter().any(|&byte| byte != b' ')).flatten());
        text.extend(self.arguments.last().into_iter().flat_map(|argument| between(argument.end - 1, self.close)));
        text.push(b')');
        text
    }

    fn cast(&self, code: &Code, cast: &str, position: usize, argument: &[u8]) -> Vec<u8> {
        let tokens = self.arguments[position].clone();
        let is_cast_already = code.brackets().close(tokens.start).is_some_and(|close| {
            let written = (tokens.start..=close).flat_map(|index| code.text(index).into_owned());
            written.eq(cast.bytes().filter(|&byte| byte != b' ')) && is_simple(code, close + 1..tokens.end)
        });
        if cast.is_empty() || is_cast_already {
            argument.to_vec()
        } else if self.is_simple(code, position) {
            [cast.as_bytes(), argument].concat()
        } else {
            [cast.as_bytes(), b"(", argument, b")"].concat()
        }
    }

    /// In a macro, any name may stand for an expression.
    fn is_simple(&self, code: &Code, position: usize) -> bool {
        code.brackets().place(self.name) != Place::Directive && is_simple(code, self.arguments[position].clone())
    }
}

/// Whether `tokens` are a name, a number or a member, or its address: they have no effect and bind before a cast.
fn is_simple(code: &Code, tokens: Range<usize>) -> bool {
    tokens.clone().all(|index| match code.tokens[index].kind {
        Kind::Identifier | Kind::Number | Kind::Punctuation(b'.') => true,
        Kind::Punctuation(b'&') => index == tokens.start,
        _ => code.is_at(index, "->") || code.is_after(index + 1, "->"),
    })
}

/// The tokens of the statement `CALL;` or `name = CALL;`, which a block with the declarations can replace.
fn statement(code: &Code, call: Range<usize>) -> Option<Range<usize>> {
    let target = call.start.wrapping_sub(2);
    let is_assigned = code.is_after(call.start, "=") && code.kind(target) == Some(Kind::Identifier);
    let start = if is_assigned { target } else { call.start };
    // The last statement of a `({ … })` is its value.
    let is_value = code.is_any(call.end + 1, b"}") && code.is_any(call.end + 2, b")");
    let stands_alone = code.is_any(start.wrapping_sub(1), b";{}") && code.is_any(call.end, b";") && !is_value;
    let has_plain_target = !is_assigned || hipify_mappings::lookup(&code.text(target)).is_none();
    (stands_alone && has_plain_target && code.brackets().place(start) == Place::Block).then_some(start..call.end + 1)
}
