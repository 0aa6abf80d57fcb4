//! Drawing triangles, one pixel at a time and when it is asked for.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::function::{Function, Outputs, Resources, Vector};
use super::host;
use super::memory::decode;
use crate::executor::{Attribute, CannotRun};
use crate::script::{Draw, Slot, SlotKind, Topology};

/// What has happened to a render target.
#[derive(Clone)]
pub(super) enum Pending {
    Cleared([f32; 4]),
    Drawn(Rc<Triangles>),
    Unknown(CannotRun),
}

/// What the latest of them that wrote a pixel wrote there.
pub(super) fn colour(pending: &[Pending], target: u32, pixel: [u32; 2]) -> Result<Option<[u32; 4]>> {
    for event in pending.iter().rev() {
        match event {
            Pending::Cleared(colour) => return Ok(Some(colour.map(f32::to_bits))),
            Pending::Unknown(reason) => bail!(*reason),
            Pending::Drawn(triangles) => {
                let Some(start) = triangles.function.output("color", target) else { continue };
                if let Some(outputs) = triangles.shade(pixel)? {
                    return Ok(outputs[start..].first_chunk().copied());
                }
            }
        }
    }
    Ok(None)
}

#[derive(Clone)]
pub(super) struct Vertex {
    position: [f64; 4],
    /// By location.
    varyings: Vec<(u32, [u32; 4])>,
}

pub(super) fn shade_vertices(
    function: &Function,
    attributes: &[Attribute],
    draw: Draw,
    resources: &Resources<'_>,
) -> Result<Vec<[Vertex; 3]>> {
    ensure!(matches!(draw.topology, Topology::TriangleList | Topology::TriangleStrip), CannotRun("points and lines"));
    let is_plain = |attribute: &str| matches!(attribute, "position" | "user" | "point_size");
    ensure!(
        function.outputs.iter().all(|(it, _)| is_plain(&it.attribute)),
        CannotRun("clip distances, layers and viewports")
    );
    let shade = |vertex: u32, instance: u32| {
        let fetch = |location| {
            let attribute = attributes.iter().find(|it| it.location == location)?;
            let buffer = resources(Slot::new(SlotKind::VertexBuffer, attribute.buffer))?;
            Some(decode(attribute.format, &buffer.slice((attribute.offset + vertex * attribute.stride) as usize, 16)))
        };
        let inputs: Vec<_> =
            function.inputs.iter().map(|input| Vector(fetch(input.number).unwrap_or_default())).collect();
        let builtins = [
            ("vertex_id", vertex),
            ("instance_id", instance),
            ("base_vertex", draw.first_vertex),
            ("base_instance", draw.first_instance),
        ];
        let outputs = function
            .call(&inputs, |name| builtins.iter().find(|it| it.0 == name).map(|it| [it.1; 4]))?
            .unwrap_or_default();
        let vector = |start: usize| [0, 1, 2, 3].map(|lane| outputs[start + lane]);
        let position = vector(function.output("position", 0).context("there is no position")?);
        let varyings = function
            .outputs
            .iter()
            .filter(|(it, _)| it.attribute == "user")
            .map(|(it, start)| (it.number, vector(*start)));
        anyhow::Ok(Vertex { position: position.map(|bits| f32::from_bits(bits).into()), varyings: varyings.collect() })
    };
    let mut triangles = Vec::new();
    for instance in draw.first_instance..draw.first_instance + draw.instances {
        let vertices =
            (0..draw.vertices).map(|index| shade(draw.first_vertex + index, instance)).collect::<Result<Vec<_>>>()?;
        let is_strip = draw.topology == Topology::TriangleStrip;
        for (first, corners) in vertices.windows(3).enumerate().step_by(if is_strip { 1 } else { 3 }) {
            triangles.push(
                if is_strip && first % 2 == 1 { [0, 2, 1] } else { [0, 1, 2] }.map(|corner| corners[corner].clone()),
            );
        }
    }
    Ok(triangles)
}

pub(super) struct Triangles {
    triangles: Vec<[Vertex; 3]>,
    function: Function,
    viewport: [f64; 4],
    /// The width of the target, and the outputs of each pixel, if all have been shaded.
    shaded: Option<(u32, Vec<Outputs>)>,
}

/// Where a pixel is in a triangle.
struct Weights {
    on_screen: [f64; 3],
    is_front: bool,
    is_inside: bool,
}

impl Triangles {
    /// A function that writes resources cannot wait for a probe, so it runs for every pixel at once, and what
    /// it gives is kept.
    pub(super) fn new(
        triangles: Vec<[Vertex; 3]>,
        function: Function,
        viewport: [f32; 4],
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let mut drawn = Self { triangles, function, viewport: viewport.map(f64::from), shaded: None };
        if drawn.function.writes {
            ensure!(!drawn.function.meets, CannotRun("pixel shaders that both take derivatives and write resources"));
            let mut shaded = vec![None; (width * height) as usize];
            for (index, pixel) in
                (0..drawn.triangles.len()).flat_map(|index| (0..width * height).map(move |pixel| (index, pixel)))
            {
                if let Some(outputs) = drawn.shade_triangle(index, [pixel % width, pixel / width])? {
                    shaded[pixel as usize] = Some(outputs);
                }
            }
            drawn.shaded = Some((width, shaded));
        }
        Ok(drawn)
    }

    fn shade(&self, pixel: [u32; 2]) -> Result<Outputs> {
        if let Some((width, shaded)) = &self.shaded {
            return Ok(shaded.get((pixel[1] * width + pixel[0]) as usize).cloned().flatten());
        }
        (0..self.triangles.len()).rev().find_map(|index| self.shade_triangle(index, pixel).transpose()).transpose()
    }

    fn shade_triangle(&self, index: usize, [x, y]: [u32; 2]) -> Result<Outputs> {
        if !self.weights(index, [x, y]).is_inside {
            return Ok(None);
        } else if !self.function.meets {
            return self.run(index, [x, y]);
        }
        let mut quad =
            host::together(4, |place| self.run(index, [x & !1 | place as u32 & 1, y & !1 | place as u32 >> 1]));
        quad.swap_remove((y % 2 * 2 + x % 2) as usize)
    }

    fn weights(&self, index: usize, pixel: [u32; 2]) -> Weights {
        let [left, top, width, height] = self.viewport;
        let [x, y] = pixel.map(|it| f64::from(it) + 0.5);
        let positions = self.triangles[index].each_ref().map(|vertex| vertex.position);
        let corners =
            positions.map(|[x, y, _, w]| [left + (1.0 + x / w) * width / 2.0, top + (1.0 - y / w) * height / 2.0]);
        let edges = [0, 1, 2].map(|opposite| {
            let [ax, ay] = corners[(opposite + 1) % 3];
            let [bx, by] = corners[(opposite + 2) % 3];
            ([bx - ax, by - ay], (bx - ax) * (y - ay) - (by - ay) * (x - ax))
        });
        let area: f64 = edges.iter().map(|edge| edge.1).sum();
        // A centre that is on an edge belongs to the triangle whose top or left edge that is.
        let covers = |&(along, side): &([f64; 2], f64)| {
            let [across, down] = along.map(|it| it * area.signum());
            let side = side * area.signum();
            side > 0.0 || side == 0.0 && (down < 0.0 || down == 0.0 && across > 0.0)
        };
        let on_screen = edges.map(|edge| edge.1 / area);
        let depth: f64 = (0..3).map(|corner| on_screen[corner] * positions[corner][2] / positions[corner][3]).sum();
        let in_view = (left..left + width).contains(&x)
            && (top..top + height).contains(&y)
            && (-1e-9..1.0 + 1e-9).contains(&depth);
        Weights { on_screen, is_front: area > 0.0, is_inside: in_view && edges.iter().all(covers) }
    }

    fn run(&self, index: usize, pixel: [u32; 2]) -> Result<Outputs> {
        let corners = &self.triangles[index];
        let Weights { on_screen, is_front, .. } = self.weights(index, pixel);
        let over_w = [0, 1, 2].map(|corner| on_screen[corner] / corners[corner].position[3]);
        let inverse_w: f64 = over_w.iter().sum();
        let in_space = over_w.map(|weight| weight / inverse_w);
        let mix = |weights: [f64; 3], values: [f64; 3]| {
            ((0..3).map(|it| weights[it] * values[it]).sum::<f64>() as f32).to_bits()
        };
        let inputs = self.function.inputs.iter().map(|input| {
            let values = corners
                .each_ref()
                .map(|it| it.varyings.iter().find(|it| it.0 == input.number).map_or([0; 4], |it| it.1));
            let weights = if input.has("no_perspective") { on_screen } else { in_space };
            let lane = |lane: usize| mix(weights, values.map(|value| f32::from_bits(value[lane]).into()));
            Vector(if input.has(", flat") { values[0] } else { [0, 1, 2, 3].map(lane) })
        });
        let builtin = |name: &str| match name {
            "position" => {
                let [x, y] = pixel.map(|it| (it as f32 + 0.5).to_bits());
                Some([x, y, mix(over_w, corners.each_ref().map(|it| it.position[2])), (inverse_w as f32).to_bits()])
            }
            "front_facing" => Some([is_front.into(); 4]),
            "primitive_id" => Some([index as u32; 4]),
            "sample_mask" => Some([1; 4]),
            "sample_id" | "point_coord" | "render_target_array_index" | "viewport_array_index" => Some([0; 4]),
            _ => None,
        };
        let outputs = self.function.call(&inputs.collect::<Vec<_>>(), builtin)?;
        Ok(outputs.filter(|outputs| self.function.output("sample_mask", 0).is_none_or(|mask| outputs[mask] & 1 != 0)))
    }
}
