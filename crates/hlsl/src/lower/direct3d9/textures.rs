//! `tex2D` and its kin, whose one argument stands for a sampler and a texture together. Compatibility mode has them in
//! later profiles too.

use dxshade_base::Swizzle;
use dxshade_base::d3d::Dimension;
use dxshade_ir::{Op, Sampling, Value};

use crate::diagnostics::Result;
use crate::intrinsics::Lookup;
use crate::lower::{Lowerer, messages};
use crate::program::{Argument, Expr};

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(in crate::lower) fn legacy_sample(
        &mut self,
        call: &Expr<'a>,
        dimension: Dimension,
        lookup: Lookup,
        arguments: &'a [Argument<'a>],
    ) -> Result<()> {
        if !self.settings.backwards_compatible && !self.settings.profile.is_direct3d9() {
            return Err(messages::legacy_intrinsic(call.at));
        }
        // A one-dimensional texture is one row of a two-dimensional one.
        let is_row = dimension == Dimension::Texture1d && !self.settings.profile.is_direct3d9();
        let [texture, sampler] =
            self.combined_handles(arguments[0].value, if is_row { Dimension::Texture2d } else { dimension })?;
        let mut values = [Value::NONE; 3];
        for (value, argument) in values.iter_mut().zip(&arguments[1..]) {
            *value = self.value(argument.value)?;
        }
        self.locate(call.at);
        let [location, gradient_x, gradient_y] = values;
        let mut coordinates = self.b.resize(location, dimension.axes());
        let mut sampling = Sampling { gradient_x, gradient_y, ..Sampling::default() };
        match lookup {
            Lookup::Bias | Lookup::Level => sampling.level = self.b.extract(location, 3),
            Lookup::Projected => {
                let divisor = self.b.swizzle(location, Swizzle::splat(3), dimension.axes());
                coordinates = self.b.op(Op::FDiv, [coordinates, divisor]);
            }
            Lookup::Gradient if is_row => {
                [sampling.gradient_x, sampling.gradient_y] = [gradient_x, gradient_y].map(|it| self.b.splat(it, 2))
            }
            _ => {}
        }
        let middle = self.b.f32(0.5);
        sampling.coordinates = if is_row { self.b.concat(&[coordinates, middle]) } else { coordinates };
        let op = match lookup {
            Lookup::Level => Op::SampleLevel,
            Lookup::Gradient => Op::SampleGradient,
            _ => Op::Sample,
        };
        let texel = self.b.sample(op, texture, sampler, sampling);
        self.push(texel);
        Ok(())
    }
}
