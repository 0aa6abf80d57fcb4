//! Filtering. The faces of a cube are filtered each by itself.

use dxshade::Dimension;
use dxshade::options::Comparison;

use super::host::{Access, Request};
use super::memory::Memory;
use crate::script::{Address, Sampler};

struct Lookup<'a> {
    memory: &'a Memory,
    sampler: Sampler,
    request: &'a Request,
    /// From 0 to 1 along each axis that is filtered.
    place: Vec<f32>,
    layer: u32,
}

pub(super) fn sample(memory: &Memory, mut sampler: Sampler, request: &Request) -> [u32; 4] {
    let (shape, mut layer) = (&memory.shape, request.layer);
    let axes = if shape.dimension == Dimension::Texture3d { 3 } else { 2 };
    let (mut place, mut gradients) = (request.place, request.gradients);
    if shape.dimension.is_cube() {
        let face = face_of(place);
        layer = 6 * layer + face as u32;
        sampler.address = [Address::Clamp; 3];
        let moved = gradients.map(|step| on_face(face, [0, 1, 2].map(|axis| place[axis] + step[axis])));
        place = on_face(face, place);
        gradients = moved.map(|moved| [0, 1, 2].map(|axis| moved[axis] - place[axis]));
    }
    let length =
        |step: [f32; 3]| (0..axes).map(|axis| (step[axis] * shape.extent[axis] as f32).powi(2)).sum::<f32>().sqrt();
    let from_gradients =
        if request.has_gradients == 0 { 0.0 } else { length(gradients[0]).max(length(gradients[1])).log2() };
    let wanted = from_gradients + request.level_bias;
    let level = wanted.max(request.least_level).clamp(0.0, (shape.levels - 1) as f32);

    // An infinite place would have no weights.
    let place = place[..axes].iter().map(|along| along.clamp(-1e6, 1e6)).collect();
    let lookup = Lookup { memory, sampler, request, place, layer };
    let is_linear = sampler.linear[usize::from(wanted <= 0.0)];
    match request.access {
        Access::LevelOfDetail => [level, wanted, 0.0, 0.0].map(f32::to_bits),
        Access::Gather => [2, 3, 1, 0].map(|corner| lookup.corner(0, corner).0[request.channel as usize]),
        _ if sampler.linear[2] && level.fract() > 0.0 => {
            let [near, far] = [level as u32, level as u32 + 1].map(|level| lookup.at_level(level, is_linear));
            blend([(near, 1.0 - level.fract()), (far, level.fract())])
        }
        _ => lookup.at_level((level - 0.5).ceil() as u32, is_linear),
    }
}

fn face_of(direction: [f32; 3]) -> usize {
    let axis = (0..3).max_by(|&a, &b| direction[a].abs().total_cmp(&direction[b].abs())).unwrap_or(0);
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn on_face(face: usize, [x, y, z]: [f32; 3]) -> [f32; 3] {
    let [u, v, major] = [[-z, -y, x], [z, -y, -x], [x, z, y], [x, -z, -y], [x, -y, z], [-x, -y, -z]][face];
    [0.5 * u / major + 0.5, 0.5 * v / major + 0.5, 0.0]
}

fn blend(texels: impl IntoIterator<Item = ([u32; 4], f32)>) -> [u32; 4] {
    let add = |sum: [f64; 4], (texel, weight): ([u32; 4], f32)| {
        [0, 1, 2, 3].map(|lane| sum[lane] + f64::from(f32::from_bits(texel[lane])) * f64::from(weight))
    };
    texels.into_iter().fold([0.0; 4], add).map(|lane| (lane as f32).to_bits())
}

impl Lookup<'_> {
    fn at_level(&self, level: u32, is_linear: bool) -> [u32; 4] {
        if is_linear {
            return blend((0..1 << self.place.len()).map(|corner| self.corner(level, corner)));
        }
        let extent = self.memory.shape.level_extent(level);
        self.texel(level, |axis| (self.place[axis] * extent[axis] as f32).floor() as i32)
    }

    /// One of the texels around the place, by a bit for each axis, and its weight.
    fn corner(&self, level: u32, corner: usize) -> ([u32; 4], f32) {
        let extent = self.memory.shape.level_extent(level);
        let along = |axis: usize| self.place[axis] * extent[axis] as f32 - 0.5;
        let is_far = |axis| corner >> axis & 1 != 0;
        let share = |axis| if is_far(axis) { along(axis).rem_euclid(1.0) } else { 1.0 - along(axis).rem_euclid(1.0) };
        let texel = self.texel(level, |axis| (along(axis).floor() as i32).saturating_add(is_far(axis).into()));
        (texel, (0..self.place.len()).map(share).product())
    }

    fn texel(&self, level: u32, index: impl Fn(usize) -> i32) -> [u32; 4] {
        let extent = self.memory.shape.level_extent(level);
        let mut place = [0, 0, self.layer];
        for axis in 0..self.place.len() {
            let index = index(axis).saturating_add(self.request.offset[axis]);
            let size = extent[axis] as i32;
            let mirrored = |index: i32| if index < 0 { !index } else { index };
            place[axis] = match self.sampler.address[axis] {
                Address::Wrap => index.rem_euclid(size),
                Address::Mirror => size - 1 - mirrored(index.rem_euclid(2 * size) - size),
                Address::Clamp => index.clamp(0, size - 1),
                Address::Border => index,
                Address::MirrorOnce => mirrored(index).min(size - 1),
            } as u32;
        }
        let texel = self.memory.read(place, level);
        if self.request.compares == 0 {
            return texel;
        }
        // The comparisons count from 1, with a bit each for less, equal and greater.
        let passing = self.sampler.comparison.unwrap_or(Comparison::Never) as i32 - 1;
        let reference = self.request.reference;
        let is_fixed_point = self.memory.shape.format.bits < 32;
        let order =
            if is_fixed_point { reference.clamp(0.0, 1.0) } else { reference }.partial_cmp(&f32::from_bits(texel[0]));
        [f32::from(order.is_some_and(|order| passing >> (order as i32 + 1) & 1 != 0)).to_bits(); 4]
    }
}
