//! An `asm` statement as clang leaves it in the IR.

use crate::{
    Problem,
    ir::{Instruction, Module, text},
};

/// Of AMD's own assembly, which ROCm's headers have. No opcode of PTX has an underscore before its first dot.
const AMD_STARTS: [&str; 9] = ["v_", "s_", "ds_", "buffer_", "global_", "flat_", "scratch_", "image_", ";"];

pub struct Statement<'i> {
    template: String,
    constraints: String,
    arguments: Vec<&'i str>,
    /// The call up to the end of its arguments.
    call: &'i str,
}

/// An operand as the template counts them.
pub struct Bound<'i> {
    pub ir_type: String,
    /// `None` for an output that is not also read.
    pub value: Option<&'i str>,
    pub is_output: bool,
    /// What is written into the text in its place.
    pub constant: Option<String>,
}

impl<'i> Statement<'i> {
    /// `None` if `instruction` is not inline PTX.
    pub fn of(instruction: &'i Instruction) -> Option<Self> {
        let (_, after) = instruction.assembly()?;
        let (template, rest) = text::string(&after[after.find('"')?..])?;
        let (constraints, rest) = text::string(rest.strip_prefix(", ")?)?;
        let list = text::split(rest, b' ').next()?.trim_end_matches(',');
        let call = &instruction.text()[..instruction.text().len() - rest.len() + list.len()];
        let statement = Self { template, constraints, arguments: text::split(&list[1..], b',').collect(), call };
        let has_code =
            |letters: &[char]| statement.operand_constraints().any(|constraint| constraint.contains(letters));
        let code = statement.template.trim_start();
        let is_amd = has_code(&['v', 's', 'a']) || AMD_STARTS.iter().any(|start| code.starts_with(start));
        // An empty statement only holds the optimiser back, but `r` would mean a register that all lanes share.
        (!is_amd && (!code.is_empty() || has_code(&['r']))).then_some(statement)
    }

    fn operand_constraints(&self) -> impl Iterator<Item = &str> {
        self.constraints.split(',').filter(|constraint| !constraint.is_empty() && !constraint.starts_with('~'))
    }

    pub fn clobbers_memory(&self) -> bool {
        self.constraints.contains("~{memory}")
    }

    /// The call as one that the optimiser neither drops, merges nor moves: it cannot see the carry flag.
    pub fn pinned(&self, instruction: &Instruction) -> String {
        let call = self.call.replacen(" asm \"", " asm sideeffect \"", 1);
        format!("{call} convergent nounwind{}", instruction.debug_suffix())
    }

    pub fn operands(&self, module: &Module, result_type: &str) -> Result<Vec<Bound<'i>>, Problem> {
        let output_count = self.operand_constraints().filter(|constraint| constraint.starts_with('=')).count();
        let mut outputs = module.members(result_type).filter(|_| output_count > 1).map(str::to_owned);
        let (mut operands, mut arguments) = (Vec::<Bound>::new(), self.arguments.iter());
        for constraint in self.operand_constraints() {
            if constraint.contains(['*', 'm']) {
                let cause = "an operand of this inline PTX is in memory, or too large for a register";
                return Err(Problem::new(
                    cause,
                    "pass a number or a pointer, with one of the constraints h, r, l, f and d",
                ));
            }
            if constraint.starts_with('=') {
                let ir_type =
                    if output_count > 1 { outputs.next().unwrap_or_default() } else { result_type.to_owned() };
                operands.push(Bound { ir_type, value: None, is_output: true, constant: None });
                continue;
            }
            let argument = arguments.next().copied().unwrap_or_default();
            let ir_type = text::type_of(argument);
            let value = text::plain_value(argument);
            if let Some(tied) = constraint.parse().ok().and_then(|index: usize| operands.get_mut(index)) {
                tied.value = Some(value);
            }
            let constant = constant(module, constraint, value)?;
            operands.push(Bound { ir_type: ir_type.into(), value: Some(value), is_output: false, constant });
        }
        Ok(operands)
    }

    /// The template as C++ spells it, with the values of constant operands written in.
    pub fn text(&self, operands: &[Bound]) -> String {
        let (mut text, mut rest) = (String::new(), self.template.as_str());
        while let Some((plain, escape)) = rest.split_once('$') {
            let digits = escape.bytes().take_while(u8::is_ascii_digit).count();
            let (replacement, length) = match escape.bytes().next() {
                Some(b'(') => ("{".into(), 1),
                Some(b')') => ("}".into(), 1),
                Some(symbol @ (b'|' | b'$')) => (char::from(symbol).to_string(), 1),
                _ if escape.starts_with("{:uid}") => ("%=".into(), "{:uid}".len()),
                _ => match escape[..digits].parse::<usize>() {
                    Ok(index) => (self.operand_text(index, operands), digits),
                    Err(_) => ("$".into(), 0),
                },
            };
            text.extend([plain, &replacement]);
            rest = &escape[length..];
        }
        text + rest
    }

    fn operand_text(&self, index: usize, operands: &[Bound]) -> String {
        let tied_to = self.operand_constraints().nth(index).and_then(|constraint| constraint.parse().ok());
        let constant = operands.get(index).and_then(|operand| operand.constant.clone());
        constant.unwrap_or_else(|| format!("%{}", tied_to.unwrap_or(index)))
    }
}

/// The translator has turned NVIDIA's `C`, which stands for a string, into `X`.
fn constant(module: &Module, constraint: &str, value: &str) -> Result<Option<String>, Problem> {
    let not_constant = || {
        Problem::new(
            "an operand with the constraint `C` is not a constant string",
            "pass a `constexpr` array of `char`",
        )
    };
    Ok(match value {
        _ if constraint == "X" => Some(module.string_at(value).ok_or_else(not_constant)?),
        _ if !constraint.contains(['n', 'i']) => None,
        "true" => Some("1".into()),
        "false" => Some("0".into()),
        digits => digits.parse::<i64>().is_ok().then(|| digits.into()),
    })
}

impl Bound<'_> {
    /// The C++ type with the same bits.
    pub fn cpp_type(&self) -> Result<&'static str, Problem> {
        Ok(match self.ir_type.as_str() {
            "i1" => "pred",
            "i8" => "b8",
            "i16" | "half" | "bfloat" | "<2 x i8>" => "b16",
            "i32" | "<2 x half>" | "<2 x i16>" | "<4 x i8>" | "ptr addrspace(3)" | "ptr addrspace(5)" => "b32",
            "i64" | "<2 x i32>" | "ptr addrspace(1)" | "ptr addrspace(4)" => "b64",
            "i128" => "b128",
            "float" => "f32",
            "double" => "f64",
            "ptr" => "pointer",
            other => {
                let cause = format!("an operand of this inline PTX has the type `{other}`, which fits no register");
                return Err(Problem::new(cause, "pass a number or a pointer"));
            }
        })
    }
}
