//! The type of an instruction's result, which IR spells differently for each opcode.

use super::{
    Instruction, Module,
    text::{from_word, split, type_of},
};

const SCALARS: [&str; 7] = ["void", "ptr", "half", "bfloat", "float", "double", "fp128"];

fn starts_type(word: &str) -> bool {
    let is_integer = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    is_integer || SCALARS.contains(&word) || word.starts_with(['<', '{', '[', '%'])
}

/// The length and the element type of `<4 x float>` or `[4 x float]`.
fn sequence(name: &str) -> Option<(&str, &str)> {
    let (length, element) = name.strip_prefix(['<', '['])?.strip_suffix(['>', ']'])?.split_once(" x ")?;
    length.parse::<u64>().is_ok().then_some((length, element))
}

/// `element`, or a vector of it if `shape` is a vector.
fn shaped_like(shape: &str, element: &str) -> String {
    sequence(shape).map_or(element.to_owned(), |(length, _)| format!("<{length} x {element}>"))
}

impl Module<'_> {
    pub fn result_type(&self, instruction: &Instruction) -> Option<String> {
        let (rest, type_at) = (instruction.rest(), |index| type_of(instruction.operand(index)));
        Some(match instruction.opcode() {
            "icmp" | "fcmp" => shaped_like(type_at(0), "i1"),
            "select" | "getelementptr" | "atomicrmw" => type_at(1).into(),
            "cmpxchg" => format!("{{ {}, i1 }}", type_at(1)),
            "alloca" => "ptr addrspace(5)".into(),
            "extractelement" => sequence(type_at(0))?.1.into(),
            "shufflevector" => shaped_like(type_at(2), sequence(type_at(0))?.1),
            "extractvalue" => {
                let mut indices = split(rest, b',').skip(1).map_while(|index| index.parse().ok());
                indices.try_fold(type_at(0), |aggregate, index| self.members(aggregate).nth(index))?.into()
            }
            // Attributes come first.
            "call" => type_of(from_word(rest, split(rest, b' ').find(|word| starts_type(word))?)).into(),
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
            | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => {
                instruction.operand(0).rsplit_once(" to ")?.1.into()
            }
            _ => type_at(0).into(),
        })
    }

    /// The types in a struct, or an array's element type without end.
    pub fn members<'t>(&'t self, aggregate: &'t str) -> impl Iterator<Item = &'t str> {
        let aggregate = self.definition(aggregate).and_then(|named| named.strip_prefix("type ")).unwrap_or(aggregate);
        let fields = aggregate.trim_start_matches('<').strip_prefix('{').unwrap_or_default();
        split(fields, b',').chain(sequence(aggregate).map(|(_, element)| element).into_iter().cycle())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_spelling_a_result_type() {
        let module = Module::parse("%struct.S = type { i8, [2 x <2 x half>] }\n");
        for (text, expected) in [
            ("add nuw nsw i32 %1, 1", "i32"),
            ("fcmp contract olt <2 x float> %1, %2", "<2 x i1>"),
            ("icmp samesign ult ptr addrspace(3) %1, %2", "i1"),
            ("load atomic volatile ptr addrspace(1), ptr %1 syncscope(\"agent\") acquire, align 8", "ptr addrspace(1)"),
            ("getelementptr inbounds nuw [4 x i8], ptr addrspace(3) @a, i32 0, i32 %1", "ptr addrspace(3)"),
            ("atomicrmw volatile fadd ptr %1, float 1.0 monotonic, align 4", "float"),
            ("cmpxchg weak ptr %1, i64 0, i64 1 acquire monotonic, align 8", "{ i64, i1 }"),
            ("extractvalue %struct.S %1, 1, 1, !dbg !3", "<2 x half>"),
            ("shufflevector <2 x i8> %1, <2 x i8> poison, <4 x i32> zeroinitializer", "<4 x i8>"),
            ("tail call fastcc noundef range(i32 0, 9) i32 @f(i8 1)", "i32"),
            ("call align 4 dereferenceable(64) ptr addrspace(4) @f()", "ptr addrspace(4)"),
            ("ptrtoint ptr addrspacecast (ptr addrspace(3) @a to ptr) to i64", "i64"),
            ("phi [2 x i32] [ %1, %2 ], [ zeroinitializer, %3 ]", "[2 x i32]"),
        ] {
            assert_eq!(module.result_type(&format!("%9 = {text}").into()).as_deref(), Some(expected), "{text}");
        }
    }
}
