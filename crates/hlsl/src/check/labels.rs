//! Semantics, `register` and `packoffset`.

use bumpalo::collections::Vec as ArenaVec;
use dxshade_base::d3d::{RegisterClass, Stage};

use super::{Checker, messages};
use crate::diagnostics::{At, Result};
use crate::layout::{Packing, ROW};
use crate::profile::Profile;
use crate::program::{Buffer, Labels, Reservation, Semantic, Storage};
use crate::syntax::{self, Label, Word};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// `member` is the type of what is labelled, if that is a variable of a buffer.
    pub(super) fn labels(&mut self, syntax: &[Label<'a>], member: Option<Type<'a>>) -> Result<Labels<'a>> {
        let mut labels = Labels::default();
        if syntax.is_empty() {
            return Ok(labels);
        }
        let mut registers = ArenaVec::<(&str, Reservation)>::new_in(self.arena);
        for &label in syntax {
            match label {
                Label::Semantic(word) => labels.semantic = Some(split_semantic(word.at, self.text(word.name))),
                Label::PackOffset { row, lane } => {
                    let ty = member.ok_or_else(|| messages::packoffset_outside_buffer(row.at))?;
                    labels.pack_offset = Some(self.pack_offset(row, lane, ty)?);
                }
                Label::Register { profile, slot, offset, space } => {
                    let target = profile.map_or("", |profile| self.text(profile.name));
                    if profile.is_some() && Stage::from_name(target).is_none() && Profile::from_name(target).is_none() {
                        return Err(messages::unknown_register_profile(slot.at, target));
                    }
                    let new = self.reservation(slot, offset, space)?;
                    let clashes =
                        |&(other, old): &(&str, Reservation)| other == target && old.letter == new.letter && old != new;
                    if registers.iter().any(clashes) {
                        return Err(messages::conflicting_registers(slot.at));
                    }
                    registers.push((target, new));
                }
            }
        }
        if !registers.is_empty() {
            labels.reservations = self.applicable(&registers);
        }
        Ok(labels)
    }

    /// The reservations for this profile, for its stage or for none.
    fn applicable(&self, registers: &[(&str, Reservation)]) -> &'a [Reservation] {
        let profile = self.settings.profile;
        if profile.has_ranges() && registers.iter().all(|(target, _)| !target.is_empty()) {
            // FXC takes the first here, whatever profile it names.
            let (_, first) = registers[0];
            return self.arena.alloc([first]);
        }
        let mut chosen = ArenaVec::with_capacity_in(registers.len(), self.arena);
        for &(target, new) in registers {
            let applies =
                target.is_empty() || target == profile.stage.name() || Profile::from_name(target) == Some(profile);
            let is_settled = |old: &Reservation| *old == new || old.letter == new.letter && profile.has_ranges();
            if applies && !chosen.iter().any(is_settled) {
                chosen.push(new);
            }
        }
        chosen.into_bump_slice()
    }

    fn reservation(
        &mut self,
        slot: Word,
        offset: Option<&'a syntax::Expr<'a>>,
        space: Option<Word>,
    ) -> Result<Reservation> {
        let text = self.text(slot.name);
        if space_number(text).is_some() {
            let fault = if self.settings.profile.has_ranges() {
                messages::space_without_register
            } else {
                messages::only_space
            };
            return Err(fault(slot.at));
        }
        let mut index = register_number(text);
        if let Some(offset) = offset {
            let value = self.constant_integer(offset)?.ok_or_else(|| messages::array_length_not_constant(offset.at))?;
            let is_ignored = text.starts_with(['b', 'B']) && !self.settings.profile.has_ranges();
            index = index.wrapping_add(if is_ignored { 0 } else { value as u32 });
        }
        let space = match space {
            Some(word) => {
                space_number(self.text(word.name)).ok_or_else(|| messages::space_without_register(word.at))?
            }
            None => 0,
        };
        if space != 0 && !self.settings.profile.has_ranges() {
            return Err(messages::space_needs_5_1(slot.at));
        }
        Ok(Reservation { letter: text.as_bytes()[0].to_ascii_lowercase(), index, space })
    }

    fn pack_offset(&self, row: Word, lane: Option<Word>, ty: Type) -> Result<u32> {
        let text = self.text(row.name);
        let number = text
            .strip_prefix(['c', 'C'])
            .and_then(|digits| if digits.is_empty() { Some(0) } else { digits.parse::<u16>().ok() });
        let number = number.ok_or_else(|| messages::packoffset_register(row.at, text))?;
        let lane = match lane.map(|lane| self.text(lane.name)) {
            None | Some("x" | "r") => 0,
            Some("y" | "g") => 1,
            Some("z" | "b") => 2,
            Some("w" | "a") => 3,
            Some(_) => return Err(messages::packoffset_lane(row.at)),
        };
        let offset = u32::from(number) * ROW + lane * 4;
        let is_vector = ty.numeric().is_some_and(|numeric| !numeric.is_matrix());
        if lane != 0 && (!is_vector || Packing::Rows.place(offset, ty) != offset) {
            return Err(messages::packoffset_lane(row.at));
        }
        Ok(offset)
    }

    /// Even where nothing uses a resource, two registers for it are refused, and in Shader Model 5.1 one of the wrong
    /// kind.
    pub(super) fn check_binding(&self, at: At, labels: Labels, class: RegisterClass) -> Result<()> {
        let letter = Reservation::letter_of(class);
        if labels.reservations.iter().filter(|it| it.letter == letter).count() > 1 {
            return Err(messages::two_registers(at));
        } else if !self.settings.profile.has_ranges() {
            return Ok(());
        }
        let is_wrong = |it: &Reservation| it.letter != letter || it.index == Reservation::NO_NUMBER;
        if labels.pack_offset.is_some() || labels.reservations.iter().any(is_wrong) {
            return Err(messages::wrong_binding(at, letter.into()));
        }
        Ok(())
    }

    /// Either all variables of a buffer, which are among the globals from `first` on, are placed by hand, or none is.
    pub(super) fn check_placement(&self, buffer: &Buffer, first: usize) -> Result<()> {
        let members = self.program.globals[first..]
            .iter()
            .filter(|variable| matches!(variable.storage, Storage::Uniform(Some(owner)) if owner.at == buffer.at));
        let mut placed = members.map(|variable| {
            let is_bound = variable.labels.reservations.iter().any(|reservation| reservation.letter != b'c');
            (variable.at, variable.labels.pack_offset.is_some() || is_bound)
        });
        let Some((_, expected)) = placed.next() else { return Ok(()) };
        placed.find(|&(_, is_placed)| is_placed != expected).map_or(Ok(()), |(at, _)| Err(messages::mixed_packing(at)))
    }
}

/// The 3 of `t3`. A letter alone means 0, and a constant's number may have anything after it.
fn register_number(text: &str) -> u32 {
    let digits = match text.split_at(1) {
        (_, "") => return 0,
        ("c" | "C", rest) => rest.split(|it: char| !it.is_ascii_digit()).next().unwrap_or_default(),
        (_, rest) => rest,
    };
    digits.parse().unwrap_or(Reservation::NO_NUMBER)
}

/// The 3 of `space3`.
fn space_number(text: &str) -> Option<u32> {
    let (word, digits) = text.split_at_checked("space".len())?;
    digits.parse().ok().filter(|_| word.eq_ignore_ascii_case("space"))
}

/// Takes apart such a text as `TEXCOORD1_centroid`.
fn split_semantic(at: At, text: &str) -> Semantic<'_> {
    let (stem, is_centroid) = match text.rsplit_once('_') {
        Some((stem, suffix)) if suffix.eq_ignore_ascii_case("centroid") => (stem, true),
        _ => (text, false),
    };
    let name = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Semantic { at, text, name, index: stem[name.len()..].parse().unwrap_or(0), is_centroid }
}
