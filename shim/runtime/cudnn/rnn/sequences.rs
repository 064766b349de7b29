//! A batch of sequences in the caller's layout, and its copy as `[step, sequence, element]` with zeros for padding.

use crate::cudnn::{
    descriptor::{numbers, put_numbers},
    map::formula,
    prelude::*,
};

pub struct Sequences {
    pub element: Element,
    pub layout: cudnnRNNDataLayout_t,
    pub steps: i64,
    pub width: i64,
    pub lengths: Vec<i64>,
    /// The bytes of the element that pads an output.
    pub fill: Option<Vec<u8>>,
}

descriptor!(cudnnRNNDataDescriptor_t: Sequences = None, cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor);

impl Sequences {
    pub fn checked(self) -> Result<Self> {
        Shape::checked(self.element, &self.dims(), &[1; 3])?;
        let is_sorted =
            self.layout != CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED || self.lengths.is_sorted_by(|a, b| a >= b);
        require(is_sorted && self.lengths.iter().all(|&length| length <= self.steps)).map(|()| self)
    }

    pub fn dims(&self) -> [i64; 3] {
        [self.steps, self.lengths.len() as i64, self.width]
    }

    /// Each stretch of sequences that are equally long, as its first, its number and their length.
    pub fn stretches(&self) -> Vec<[i64; 3]> {
        let mut end = 0;
        let describe = |stretch: &[i64]| {
            end += stretch.len() as i64;
            [end - stretch.len() as i64, stretch.len() as i64, stretch[0]]
        };
        self.lengths.chunk_by(|a, b| a == b).map(describe).collect()
    }

    /// Pairs of views that hold the same elements: of `data` in the packed layout, and of `dense`.
    fn packed_blocks(&self, data: Tensor, dense: Tensor) -> Vec<[Tensor; 2]> {
        let (mut step, mut offset, mut blocks) = (0, 0, Vec::new());
        for [first, count, length] in self.stretches().into_iter().rev().filter(|stretch| stretch[2] > 0) {
            let block = dense.narrow(0, step, length - step).narrow(1, 0, first + count);
            blocks.push([data.reshape(&[data.count()]).narrow(0, offset, 1).reshape(block.sizes()), block]);
            (step, offset) = (length, offset + block.count());
        }
        blocks
    }

    fn padded(&self, data: *const c_void) -> Result<Tensor> {
        let [steps, batch, width] = self.dims();
        match self.layout {
            CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED => {
                Ok(Shape::packed(self.element, &[batch, steps, width]).at(data)?.swap(0, 1))
            }
            _ => Shape::packed(self.element, &self.dims()).at(data),
        }
    }

    /// `lengths` has them in device memory, on its second axis.
    pub unsafe fn unpack(&self, session: &Session, lengths: Tensor, data: *const c_void, dense: Tensor) -> Result {
        let data = self.padded(data)?;
        require(data.dims == dense.dims)?;
        if self.layout != CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED {
            return pad(session, lengths, data, Tensor::constant(0.0), dense);
        }
        session.fill(dense, 0.0)?;
        self.packed_blocks(data, dense).into_iter().try_for_each(|[from, to]| session.copy(from, to.overwritten()))
    }

    pub unsafe fn pack(&self, session: &mut Session, lengths: Tensor, dense: Tensor, data: *const c_void) -> Result {
        let data = self.padded(data)?;
        require(data.dims == dense.dims)?;
        if self.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED {
            return self
                .packed_blocks(data, dense)
                .into_iter()
                .try_for_each(|[to, from]| session.copy(from, to.overwritten()));
        }
        let fill = self.fill.as_ref().map_or(0.0, |bytes| self.element.read(bytes.as_ptr().cast()));
        pad(session, lengths, dense, Tensor::constant(fill), data)
    }
}

/// Copies `from` to `to`, with `fill` past each sequence's end.
pub unsafe fn pad(session: &Session, lengths: Tensor, from: Tensor, fill: Tensor, to: Tensor) -> Result {
    session.map(formula("choose_if_below"), &[from, fill, Tensor::counter(0, to.dims[0]), lengths], to.overwritten())
}

pub unsafe fn cudnnSetRNNDataDescriptor(
    sequences: cudnnRNNDataDescriptor_t,
    data_type: cudnnDataType_t,
    layout: cudnnRNNDataLayout_t,
    steps: i32,
    batch: i32,
    width: i32,
    lengths: *const i32,
    fill: *mut c_void,
) -> Result {
    let (element, layout, lengths) = (Element::of(data_type)?, known(layout)?, numbers(lengths, batch, 0)?);
    let fill = array(fill.cast::<u8>(), element.size()).ok().map(<[u8]>::to_vec);
    sequences.set(Sequences { element, layout, steps: steps.into(), width: width.into(), lengths, fill }.checked()?)
}

#[rustfmt::skip]
pub unsafe fn cudnnGetRNNDataDescriptor(
    sequences: cudnnRNNDataDescriptor_t, data_type: *mut cudnnDataType_t, layout: *mut cudnnRNNDataLayout_t,
    steps: *mut i32, batch: *mut i32, width: *mut i32, capacity: i32, lengths: *mut i32, fill: *mut c_void,
) -> Result {
    let it = sequences.value()?;
    put_numbers(lengths, capacity, &it.lengths);
    if let Some(bytes) = it.fill.as_ref().filter(|_| !fill.is_null()) {
        put_array(fill.cast(), bytes)?;
    }
    report!(
        data_type => it.element.data_type(), layout => it.layout,
        steps => it.steps as i32, batch => it.lengths.len() as i32, width => it.width as i32,
    )
}
