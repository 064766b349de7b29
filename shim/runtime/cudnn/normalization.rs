//! Normalisation along any axes. Batch normalisation goes to MIOpen where that has the type; the rest is made of folds.

use super::{
    map::{Fold, Formula, formula},
    miopen::{self, ONE, ZERO},
    prelude::*,
};

pub struct Normalization {
    pub x: Tensor,
    pub scale: Tensor,
    pub epsilon: Tensor,
    /// The shape of the mean. It has size 1 on the axes that are averaged over.
    pub statistics: Shape,
    /// RMS normalisation is not: its mean is taken as zero.
    pub is_centred: bool,
}

/// The mean and the variance over many batches, before and after this one.
#[derive(Clone, Copy)]
pub struct Running {
    pub before: [Tensor; 2],
    pub after: [Tensor; 2],
    pub factor: Tensor,
}

impl Normalization {
    fn real(&self, shape: &Shape) -> Shape {
        shape.repacked(self.x.element.real(), false)
    }

    /// The shape in which MIOpen takes the data, if this is a batch normalisation by channel that it computes.
    fn for_miopen(&self, others: &[Tensor]) -> Option<Shape> {
        let channels = self.real(&self.statistics);
        let is_by_channel = channels.dims[1] == self.x.dims[1] && channels.count() == channels.dims[1];
        let is_stored_well = |it: &Tensor| it.is_stored_like(&channels) && !it.data.is_null();
        let element = if self.x.element == Element::Half { Element::Half } else { Element::Float };
        (self.is_centred && is_by_channel && channels.element == Element::Float && self.epsilon.data.is_null())
            .then(|| self.x.repacked(element, false))
            .filter(|_| self.samples() > 1.0 && is_stored_well(&self.scale) && others.iter().all(is_stored_well))
    }

    fn samples(&self) -> f64 {
        (self.x.count() / self.statistics.count()) as f64
    }

    /// The mean and the biased variance.
    unsafe fn moments(&self, session: &mut Session) -> Result<[Tensor; 2]> {
        let shape = self.real(&self.statistics);
        let mean = match self.is_centred {
            true => session.folded(Fold::Mean, formula("identity"), &[self.x], shape)?,
            false => Tensor::constant(0.0),
        };
        Ok([mean, session.folded(Fold::Mean, formula("squared_distance"), &[self.x, mean], shape)?])
    }

    unsafe fn inverse_deviation(&self, session: &mut Session, variance: Tensor) -> Result<Tensor> {
        session.mapped(formula("inverse_root"), &[variance, self.epsilon], self.real(&self.statistics))
    }

    /// With a known mean and inverse deviation.
    pub unsafe fn apply(&self, session: &Session, bias: Tensor, [mean, inverse]: [Tensor; 2], y: Output) -> Result {
        require(self.x.dims == y.dims)?;
        session.map(formula("normalised"), &[self.x, mean, inverse, self.scale, bias], y)
    }

    /// With a known mean and variance.
    pub unsafe fn infer(
        &self,
        session: &mut Session,
        bias: Tensor,
        [mean, variance]: [Tensor; 2],
        y: Output,
    ) -> Result {
        let inverse = self.inverse_deviation(session, variance)?;
        self.apply(session, bias, [mean, inverse], y)
    }

    /// With the statistics of `x`. `saved` gets the mean and the inverse deviation.
    pub unsafe fn train(
        &self,
        session: &mut Session,
        bias: Tensor,
        running: Option<Running>,
        saved: [Option<Tensor>; 2],
        y: Output,
    ) -> Result {
        let is_in_place =
            |it: Running| it.before.map(|it| it.data) == it.after.map(|it| it.data) && it.factor.data.is_null();
        let mut others = vec![bias];
        others.extend(saved.iter().flatten().chain(running.iter().flat_map(|running| &running.after)));
        if let Some(shape) = self.for_miopen(&others)
            && running.is_none_or(is_in_place)
            && saved[0].is_some() == saved[1].is_some()
        {
            let (x, result) = (session.staged(self.x, shape)?, session.destination(y, shape)?);
            let (d, channels) = (miopen::describe_flat(&shape)?, miopen::describe_flat(&self.scale)?);
            let [mean, variance] = running.map_or([null_mut(); 2], |running| running.after.map(|it| it.data));
            let [saved_mean, saved_inverse] = saved.map(|saved| saved.map_or(null_mut(), |it| it.data));
            let (factor, epsilon) = (running.map_or(0.0, |it| it.factor.constant), self.epsilon.constant);
            #[rustfmt::skip]
            miopenBatchNormalizationForwardTraining(
                session.miopen()?, miopenBNSpatial, ONE, ZERO, d.raw, x.data, d.raw, result.data, channels.raw,
                self.scale.data, bias.data, factor, mean, variance, epsilon, saved_mean, saved_inverse,
            )?;
            return session.deliver(result, y);
        }

        let [mean, variance] = self.moments(session)?;
        let statistics = [mean, self.inverse_deviation(session, variance)?];
        if let Some(Running { before, after, factor }) = running {
            let unbiased = self.samples() / (self.samples() - 1.0).max(1.0);
            for (at, (moment, correction)) in [(mean, 1.0), (variance, unbiased)].into_iter().enumerate() {
                let update = Formula("interpolate", [correction, 0.0, 0.0]);
                session.map(update, &[before[at], moment, factor], after[at].overwritten())?;
            }
        }
        for (statistic, saved) in statistics.into_iter().zip(saved) {
            saved.map_or(Ok(()), |saved| session.copy(statistic, saved.overwritten()))?;
        }
        self.apply(session, bias, statistics, y)
    }

    /// `saved` is what [`train`](Self::train) saved. `parameters` get the gradients of the scale and the bias.
    pub unsafe fn backward(
        &self,
        session: &mut Session,
        dy: Tensor,
        saved: Option<[Tensor; 2]>,
        parameters: [Option<Output>; 2],
        dx: Output,
    ) -> Result {
        require(self.x.dims == dy.dims && dy.dims == dx.dims)?;
        if let (Some(shape), [Some(d_scale), Some(d_bias)]) =
            (self.for_miopen(saved.as_slice().as_flattened()), parameters)
        {
            let (x, dy, result) =
                (session.staged(self.x, shape)?, session.staged(dy, shape)?, session.destination(dx, shape)?);
            let (scales, biases) =
                (session.destination(d_scale, *self.scale)?, session.destination(d_bias, *self.scale)?);
            let (d, channels) = (miopen::describe_flat(&shape)?, miopen::describe_flat(&self.scale)?);
            let [mean, inverse] = saved.map_or([null_mut(); 2], |saved| saved.map(|it| it.data));
            #[rustfmt::skip]
            miopenBatchNormalizationBackward(
                session.miopen()?, miopenBNSpatial, ONE, ZERO, ONE, ZERO, d.raw, x.data, d.raw, dy.data, d.raw,
                result.data, channels.raw, self.scale.data, scales.data, biases.data, self.epsilon.constant, mean, inverse,
            )?;
            session.deliver(scales, d_scale)?;
            session.deliver(biases, d_bias)?;
            return session.deliver(result, dx);
        }

        let [mean, inverse] = match saved {
            Some(saved) => saved,
            None => {
                let [mean, variance] = self.moments(session)?;
                [mean, self.inverse_deviation(session, variance)?]
            }
        };
        let (zero, one, shape) = (Tensor::constant(0.0), Tensor::constant(1.0), self.real(&self.statistics));
        let normal = session.mapped(formula("normalised"), &[self.x, mean, inverse, one, zero], self.real(&dy))?;
        let product = formula("product_of_three");
        let shift =
            if self.is_centred { session.folded(Fold::Mean, product, &[dy, self.scale, one], shape)? } else { zero };
        let stretch = session.folded(Fold::Mean, product, &[dy, self.scale, normal], shape)?;
        for (gradient, weights) in parameters.into_iter().zip([normal, one]) {
            gradient.map_or(Ok(()), |gradient| session.fold(Fold::Sum, product, &[dy, weights, one], gradient))?;
        }
        session.map(formula("normalised_gradient"), &[normal, dy, inverse, self.scale, shift, stretch], dx)
    }
}
