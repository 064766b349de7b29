//! A backend descriptor: a kind and a list of attributes.

use std::sync::Arc;

use super::{attributes, program::Program};
use crate::cudnn::prelude::*;

pub type Name = cudnnBackendAttributeName_t;

#[derive(Clone)]
pub struct Node {
    pub kind: cudnnBackendDescriptorType_t,
    pub is_final: bool,
    attributes: Vec<(Name, Value)>,
    /// Of a graph, and of whatever is made from one.
    pub program: Option<Arc<Program>>,
}

#[derive(Clone)]
pub enum Value {
    Plain(cudnnBackendAttributeType_t, Vec<u8>),
    Nodes(Vec<Arc<Node>>),
}

fn missing(name: Name) -> Error {
    Error::InvalidValue.because(format!("{} is not set", name.describe()))
}

impl Node {
    pub fn new(kind: cudnnBackendDescriptorType_t) -> Self {
        Self { kind, is_final: false, attributes: Vec::new(), program: None }
    }

    pub fn get(&self, name: Name) -> Option<&Value> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| &attribute.1)
    }

    pub fn set(&mut self, name: Name, value: Value) {
        self.attributes.retain(|attribute| attribute.0 != name);
        self.attributes.push((name, value));
    }

    pub fn set_default(&mut self, name: Name, ty: cudnnBackendAttributeType_t, bytes: &[u8]) {
        if self.get(name).is_none() {
            self.set(name, Value::Plain(ty, bytes.into()));
        }
    }

    pub fn set_integer(&mut self, name: Name, value: i64) {
        self.set(name, Value::Plain(CUDNN_TYPE_INT64, value.to_ne_bytes().into()));
    }

    pub fn set_child(&mut self, name: Name, child: Self) {
        self.set(name, Value::Nodes(vec![Arc::new(child)]));
    }

    pub fn children(&self, name: Name) -> &[Arc<Self>] {
        if let Some(Value::Nodes(children)) = self.get(name) { children } else { &[] }
    }

    pub fn child(&self, name: Name) -> Result<&Self> {
        self.children(name).first().map(|child| &**child).ok_or_else(|| missing(name))
    }

    /// Integers, addresses, booleans or enumerators. A fraction is its numerator and its denominator.
    pub fn integers(&self, name: Name) -> Vec<i64> {
        let Some(Value::Plain(ty, bytes)) = self.get(name) else { return Vec::new() };
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | i64::from(byte));
        bytes.chunks(attributes::size(*ty).min(size_of::<i64>())).map(little_endian).collect()
    }

    pub fn integer(&self, name: Name) -> Result<i64> {
        self.integers(name).first().copied().ok_or_else(|| missing(name))
    }

    pub fn is_on(&self, name: Name) -> bool {
        self.integer(name).is_ok_and(|value| value != 0)
    }

    pub fn enumerator<T: Enumeration>(&self, name: Name, of: fn(i32) -> T) -> Result<T> {
        known(of(self.integer(name)? as i32))
    }

    pub fn real_or(&self, name: Name, default: f64) -> f64 {
        match (self.get(name), self.integer(name)) {
            (Some(Value::Plain(CUDNN_TYPE_FLOAT, _)), Ok(bits)) => f32::from_bits(bits as u32).into(),
            (_, Ok(bits)) => f64::from_bits(bits as u64),
            _ => default,
        }
    }

    /// Integers, which may be given as fractions.
    pub fn whole_numbers(&self, name: Name) -> Result<Vec<i64>> {
        let Some(Value::Plain(CUDNN_TYPE_FRACTION, _)) = self.get(name) else { return Ok(self.integers(name)) };
        let whole = |pair: &[i64]| (pair[0].checked_rem(pair[1]) == Some(0)).then(|| pair[0] / pair[1]);
        let numbers: Option<_> = self.integers(name).chunks(2).map(whole).collect();
        numbers.ok_or_else(|| Error::unsupported(format!("{} is not whole", name.describe())))
    }
}
