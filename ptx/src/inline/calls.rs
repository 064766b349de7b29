//! Replaces statements by calls. All that a routine reads or writes lies in variables of the calling function, whose
//! addresses it gets; once it is inlined, the optimiser turns those into plain values.

use std::collections::{BTreeMap, HashMap};

use super::statement::Bound;
use crate::{
    Problem,
    ir::{Function, Instruction},
    routine::{Routine, register_type},
};

const CLEAR_BARRIERS: &str = "__hipify_clear_barriers";

/// A statement that has been understood.
pub struct Planned<'i> {
    pub routine: Routine,
    pub operands: Vec<Bound<'i>>,
    pub result_type: String,
    pub clobbers_memory: bool,
}

/// The distinct routines of a module.
#[derive(Default)]
pub struct Routines {
    numbers: HashMap<String, usize>,
    /// C++.
    pub definitions: String,
    /// IR.
    pub declarations: Vec<String>,
}

/// The variables of one function, each with its number and IR type.
#[derive(Default)]
pub struct Frame {
    variables: BTreeMap<String, (usize, String)>,
    temporaries: usize,
    counts_arrivals: bool,
}

struct Parameter {
    name: String,
    cpp_type: String,
    address: String,
    is_written: bool,
}

impl Routines {
    fn symbol(&mut self, parameters: &[Parameter], body: &str) -> String {
        let each = |text: fn(&Parameter) -> String| parameters.iter().map(text).collect::<Vec<_>>();
        let list = each(|it| format!("{}* at_{}", it.cpp_type, it.name)).join(", ");
        let loads = each(|it| format!("auto {0} = *at_{0}; ", it.name)).concat();
        let stores =
            each(|it| if it.is_written { format!("*at_{0} = {0}; ", it.name) } else { String::new() }).concat();
        let definition = format!("({list}) {{ {loads}{body}{stores}}}\n");
        let next = self.numbers.len();
        let number = *self.numbers.entry(definition.clone()).or_insert(next);
        let symbol = format!("__hipify_ptx_{number}");
        if number == next {
            self.define(&symbol, &definition, parameters.len());
        }
        symbol
    }

    fn define(&mut self, symbol: &str, definition: &str, parameter_count: usize) {
        self.definitions += &format!("__HIPIFY_ROUTINE void {symbol}{definition}");
        self.declarations
            .push(format!("declare void @{symbol}({}) convergent", vec!["ptr"; parameter_count].join(", ")));
    }
}

/// A `bool` takes a byte in memory.
fn stored_type(ir_type: &str) -> &str {
    if ir_type == "i1" { "i8" } else { ir_type }
}

impl Frame {
    fn variable(&mut self, name: &str, ir_type: &str) -> String {
        let (ir_type, next) = (stored_type(ir_type), self.variables.len());
        format!("%ptx.{}", self.variables.entry(format!("{name} {ir_type}")).or_insert((next, ir_type.into())).0)
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("%ptx.value.{}", self.temporaries)
    }

    /// The instructions that take the place of `instruction`.
    pub fn call(
        &mut self,
        instruction: &Instruction,
        planned: &Planned,
        routines: &mut Routines,
    ) -> Result<Vec<String>, Problem> {
        let (mut code, mut parameters, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (index, operand) in planned.operands.iter().enumerate().filter(|(_, operand)| operand.constant.is_none()) {
            let name = format!("o{index}");
            let address = self.variable(&name, &operand.ir_type);
            self.store(operand, &address, &mut code);
            if operand.is_output {
                outputs.push((operand.ir_type.as_str(), address.clone()));
            }
            parameters.push(Parameter {
                name,
                cpp_type: operand.cpp_type()?.into(),
                address,
                is_written: operand.is_output,
            });
        }
        let registers = planned.routine.registers.iter().enumerate();
        let registers =
            registers.map(|(index, it)| (format!("r{index}"), format!("{} in {}", it.name, it.depth), it.bits));
        let carry = planned.routine.uses_carry().then(|| ("carry".into(), "carry".into(), 1));
        for (name, identity, bits) in registers.chain(carry) {
            let address = self.variable(&identity, &format!("i{bits}"));
            parameters.push(Parameter { name, cpp_type: register_type(bits), address, is_written: true });
        }
        self.counts_arrivals |= planned.routine.counts_arrivals;

        let fence = planned.clobbers_memory.then(|| r#"call void asm sideeffect "", "~{memory}"()"#.to_owned());
        let arguments = parameters.iter().map(|it| format!("ptr {}", it.address)).collect::<Vec<_>>().join(", ");
        let call = format!("call void @{}({arguments})", routines.symbol(&parameters, &planned.routine.body));
        code.extend([fence.clone(), Some(call), fence].into_iter().flatten());
        if let Some(result) = instruction.result() {
            self.load_result(result, &planned.result_type, &outputs, &mut code);
        }
        let place = instruction.debug_suffix();
        Ok(code.into_iter().map(|line| line + &place).collect())
    }

    fn store(&mut self, operand: &Bound, address: &str, code: &mut Vec<String>) {
        let mut value =
            operand.value.filter(|value| !matches!(*value, "undef" | "poison")).unwrap_or("zeroinitializer").to_owned();
        if operand.ir_type == "i1" {
            let bit = std::mem::replace(&mut value, self.temporary());
            code.push(format!("{value} = zext i1 {bit} to i8"));
        }
        code.push(format!("store {} {value}, ptr {address}", stored_type(&operand.ir_type)));
    }

    fn load_result(&mut self, result: &str, result_type: &str, outputs: &[(&str, String)], code: &mut Vec<String>) {
        if let [(ir_type, address)] = outputs {
            return code.push(format!("{result} = load {ir_type}, ptr {address}"));
        }
        let mut aggregate = "poison".to_owned();
        for (index, (ir_type, address)) in outputs.iter().enumerate() {
            let value = self.temporary();
            let next = if index + 1 == outputs.len() { result.to_owned() } else { self.temporary() };
            code.push(format!("{value} = load {ir_type}, ptr {address}"));
            code.push(format!("{next} = insertvalue {result_type} {aggregate}, {ir_type} {value}, {index}"));
            aggregate = next;
        }
    }

    /// Gives `function` the variables that its calls use.
    pub fn declare(self, function: &mut Function, routines: &mut Routines) {
        if self.counts_arrivals {
            if !routines.definitions.contains(CLEAR_BARRIERS) {
                routines.define(CLEAR_BARRIERS, "() { clear_barriers(); }\n", 0);
            }
            let place = function.instructions().map(Instruction::debug_suffix).find(|place| !place.is_empty());
            let first = function.blocks[0].instructions.iter().take_while(|it| it.opcode() == "alloca").count();
            let call = format!("call void @{CLEAR_BARRIERS}(){}", place.unwrap_or_default());
            function.blocks[0].instructions.insert(first, call.into());
        }
        function.prepend(self.variables.values().flat_map(|(number, ir_type)| {
            [
                format!("%ptx.private.{number} = alloca {ir_type}, align 16, addrspace(5)"),
                format!("%ptx.{number} = addrspacecast ptr addrspace(5) %ptx.private.{number} to ptr"),
                format!("store {ir_type} zeroinitializer, ptr %ptx.{number}"),
            ]
        }));
    }
}
