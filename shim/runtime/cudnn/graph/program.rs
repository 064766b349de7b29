//! A graph, as steps in an order in which they can run.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    node::{Name, Node},
    operations,
};
use crate::cudnn::{handle::ALIGNMENT, prelude::*};

/// A tensor of a graph, which gets its memory when the graph is run.
#[derive(Clone, Copy)]
pub struct Port {
    id: i64,
    pub shape: Shape,
    is_virtual: bool,
    is_by_value: bool,
}

impl Port {
    pub fn new(tensor: &Node) -> Result<Self> {
        let is_virtual = tensor.is_on(CUDNN_ATTR_TENSOR_IS_VIRTUAL);
        let element = match tensor.enumerator(CUDNN_ATTR_TENSOR_DATA_TYPE, cudnnDataType_t)? {
            // In the caller's memory, these booleans are bits.
            CUDNN_DATA_BOOLEAN if is_virtual => Element::Uint8,
            CUDNN_DATA_BYTE_BOOLEAN => Element::Uint8,
            data_type => Element::of(data_type)?,
        };
        if tensor.is_on(CUDNN_ATTR_TENSOR_REORDERING_MODE)
            || tensor.integer(CUDNN_ATTR_TENSOR_VECTOR_COUNT).unwrap_or(1) != 1
        {
            return Err(Error::unsupported("reordered and vectorised tensors"));
        }
        let (dims, strides) =
            (tensor.integers(CUDNN_ATTR_TENSOR_DIMENSIONS), tensor.integers(CUDNN_ATTR_TENSOR_STRIDES));
        let (shape, is_by_value) =
            (Shape::checked(element, &dims, &strides)?, tensor.is_on(CUDNN_ATTR_TENSOR_IS_BY_VALUE));
        require(shape.rank > 0 && !(is_by_value && (is_virtual || shape.count() > 1)))?;
        let shape = if is_virtual { shape.repacked(element, shape.has_channels_last()) } else { shape };
        Ok(Self { id: tensor.integer(CUDNN_ATTR_TENSOR_UNIQUE_ID)?, shape, is_virtual, is_by_value })
    }

    /// The same memory, with an axis of groups and the next, of each group's channels, as one.
    pub fn without_groups(self, axis: usize) -> Result<Self> {
        let whole = self.shape.placed(null());
        let mut axes: Vec<_> = (0..whole.rank).map(|axis| whole.axis(axis)).collect();
        let ((groups, between), (channels, within)) = (axes.remove(axis), axes[axis]);
        if groups > 1 && channels > 1 && between != channels * within {
            return Err(Error::unsupported("groups whose channels do not follow each other evenly"));
        }
        axes[axis] = (groups * channels, if channels > 1 { within } else { between });
        Ok(Self { shape: whole.view(&axes).shape, ..self })
    }
}

/// Notes the tensors of an operation as it is lowered.
pub struct Ports<'a> {
    pub operation: &'a Node,
    pub reads: Vec<Port>,
    pub writes: Vec<Port>,
}

impl Ports<'_> {
    pub fn read(&mut self, name: Name) -> Result<Port> {
        Port::new(self.operation.child(name)?).inspect(|&port| self.reads.push(port))
    }

    pub fn write(&mut self, name: Name) -> Result<Port> {
        let port = Port::new(self.operation.child(name)?)?;
        self.writes.push(port);
        require(!port.is_by_value).map(|()| port)
    }

    pub fn read_optional(&mut self, name: Name) -> Result<Option<Port>> {
        self.operation.get(name).map(|_| self.read(name)).transpose()
    }

    pub fn write_optional(&mut self, name: Name) -> Result<Option<Port>> {
        self.operation.get(name).map(|_| self.write(name)).transpose()
    }
}

/// Each tensor's address, by id.
pub struct Memory(BTreeMap<i64, *const c_void>);

impl Memory {
    pub unsafe fn get(&self, port: Port) -> Result<Tensor> {
        let unbound = || Error::InvalidValue.because(format!("the variant pack has no pointer for tensor {}", port.id));
        let tensor = port.shape.at(*self.0.get(&port.id).ok_or_else(unbound)?)?;
        Ok(if port.is_by_value { Tensor::constant(tensor.element.read(tensor.data)) } else { tensor })
    }

    pub unsafe fn get_optional(&self, port: Option<Port>) -> Result<Option<Tensor>> {
        port.map(|port| self.get(port)).transpose()
    }

    pub unsafe fn get_or(&self, port: Option<Port>, constant: f64) -> Result<Tensor> {
        Ok(self.get_optional(port)?.unwrap_or(Tensor::constant(constant)))
    }
}

pub type Work = Box<dyn Fn(&mut Session, &Memory) -> Result + Send + Sync>;

pub struct Step {
    pub reads: Vec<Port>,
    pub writes: Vec<Port>,
    pub work: Work,
}

pub struct Program {
    steps: Vec<Step>,
    /// Where each virtual tensor is in the workspace.
    offsets: Vec<(i64, usize)>,
    pub workspace_bytes: usize,
}

impl Program {
    pub fn new(operations: &[Arc<Node>]) -> Result<Self> {
        /// cuDNN's own limit is lower.
        const MOST_OPERATIONS: usize = 1024;
        require((1..=MOST_OPERATIONS).contains(&operations.len()))?;
        let lower =
            |operation: &Arc<Node>| operations::lower(operation)?.ok_or(CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE.into());
        let mut waiting = operations.iter().map(lower).collect::<Result<Vec<Step>>>()?;

        let (mut shapes, mut unwritten) = (BTreeMap::new(), BTreeMap::new());
        for (at, step) in waiting.iter().enumerate() {
            let is_consistent = |port: &Port| *shapes.entry(port.id).or_insert(port.shape) == port.shape;
            require(step.reads.iter().chain(&step.writes).all(is_consistent))?;
            require(step.writes.iter().all(|port| unwritten.insert(port.id, at).is_none()))?;
        }
        require(
            waiting
                .iter()
                .flat_map(|step| &step.reads)
                .all(|port| !port.is_virtual || unwritten.contains_key(&port.id)),
        )?;

        let mut program = Self { steps: Vec::new(), offsets: Vec::new(), workspace_bytes: 0 };
        while !waiting.is_empty() {
            let is_own = |step: &Step, port: &Port| step.writes.iter().any(|written| written.id == port.id);
            let is_ready =
                |step: &Step| step.reads.iter().all(|port| !unwritten.contains_key(&port.id) || is_own(step, port));
            let cycle = || Error::InvalidValue.because("the graph's operations depend on each other in a cycle");
            let step = waiting.remove(waiting.iter().position(is_ready).ok_or_else(cycle)?);
            for port in &step.writes {
                unwritten.remove(&port.id);
                if port.is_virtual {
                    program.offsets.push((port.id, program.workspace_bytes));
                    program.workspace_bytes += port.shape.bytes().next_multiple_of(ALIGNMENT);
                }
            }
            program.steps.push(step);
        }
        Ok(program)
    }

    pub fn run(
        &self,
        session: &mut Session,
        mut bound: BTreeMap<i64, *const c_void>,
        workspace: *const c_void,
    ) -> Result {
        require(self.workspace_bytes == 0 || !workspace.is_null())?;
        bound.extend(self.offsets.iter().map(|&(id, offset)| (id, workspace.wrapping_byte_add(offset))));
        let memory = Memory(bound);
        self.steps.iter().try_for_each(|step| (step.work)(session, &memory).map(|()| session.release_scratch()))
    }
}
