//! The output streams of a geometry shader. Each has ports of its own, which `Append` writes.

use dxshade_base::d3d::{Stage, Topology};
use dxshade_ir::{Io, Op};

use super::parameters::Source;
use super::ports::Declarer;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::objects::{Family, Object};
use crate::program::{Argument, Variable};

pub(super) const MOST_STREAMS: u8 = 4;

pub(super) struct Stream {
    first_port: u32,
    topology: Topology,
    is_used: bool,
}

impl<'a> Lowerer<'a, '_> {
    /// For a parameter that holds only streams.
    pub(super) fn add_streams(&mut self, parameter: &'a Variable<'a>) -> Result<Source> {
        let first = self.next_stream();
        let streams = parameter.ty.flattened();
        streams.iter().filter_map(|ty| ty.object()).try_for_each(|stream| self.add_stream(parameter, stream))?;
        let is_of_points = |stream: &Stream| stream.topology == Topology::PointList;
        if streams.len() > 1 && !self.streams[first.into()..].iter().all(is_of_points) {
            return Err(messages::streams_need_points(parameter.at));
        }
        Ok(Source::Streams(first))
    }

    fn next_stream(&self) -> u8 {
        self.streams.len().try_into().unwrap_or(u8::MAX)
    }

    fn add_stream(&mut self, parameter: &'a Variable<'a>, object: &Object<'a>) -> Result<()> {
        let (Stage::Geometry, Family::Stream(topology)) = (self.stage(), object.kind.family()) else {
            return Err(messages::misplaced_stream(parameter.at, parameter.name));
        };
        let stream = self.next_stream();
        let mut first_port = 0;
        if stream < self.most_streams() {
            let declarer = Declarer { stream, ..Declarer::of(parameter, Io::Output) };
            first_port = self.add_ports(object.element, declarer, parameter.labels.semantic)?;
        }
        self.b.interface_mut().state.output_topology.get_or_insert(topology);
        self.streams.push(Stream { first_port, topology, is_used: false });
        Ok(())
    }

    /// `Append(vertex)` or `RestartStrip()`.
    pub(super) fn stream_method(&mut self, arguments: &'a [Argument<'a>]) -> Result<()> {
        let stream = self.stream(arguments[0].value)?;
        if let Some(&Argument { value: vertex, .. }) = arguments.get(1) {
            self.expression(vertex)?;
            self.write_ports(self.streams[usize::from(stream)].first_port, vertex.ty, "the vertex", vertex.at)?;
            self.b.stream(Op::Emit, stream);
        } else {
            self.b.stream(Op::Cut, stream);
        }
        Ok(())
    }

    fn most_streams(&self) -> u8 {
        if self.settings.profile.at_least(5, 0) { MOST_STREAMS } else { 1 }
    }

    /// Only the streams that are used must fit the profile and each other.
    pub(super) fn use_stream(&mut self, number: u8) -> Result<u8> {
        if number >= self.most_streams() {
            return Err(messages::too_many_streams(self.at(), self.most_streams()));
        }
        let stream = &mut self.streams[usize::from(number)];
        stream.is_used = true;
        self.b.interface_mut().state.output_topology = Some(stream.topology);
        let used = || self.streams.iter().filter(|stream| stream.is_used);
        if used().count() > 1 && used().any(|stream| stream.topology != Topology::PointList) {
            return Err(messages::streams_need_points(self.at()));
        }
        Ok(number)
    }

    /// A stream that the code never touches has no signature.
    pub(super) fn drop_unused_streams(&mut self) {
        for element in self.b.interface_mut().elements.iter_mut().filter(|element| element.io == Io::Output) {
            element.dropped = self.streams.get(usize::from(element.stream)).is_some_and(|stream| !stream.is_used);
        }
    }
}
