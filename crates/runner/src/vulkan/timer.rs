//! Timing the driver and the device.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use ash::vk;

use super::Vulkan;
use super::pipeline::{Key, Pipeline};
use crate::executor::{Program, Timer, Work};

// SAFETY, for every method: all the objects in `self` were made by `self.device`.
impl Timer for Vulkan {
    fn forget(&mut self) {
        self.resources.clear();
    }

    fn time_creation(&mut self, work: Work) -> Result<Duration> {
        let key = match work {
            Work::Dispatch(program, _) => Key::new(program, None)?,
            Work::Draw(program, raster, draw) => Key::new(program, Some(self.graphics(program, raster, draw)?))?,
            Work::Clear(..) | Work::Copy { .. } => return Ok(Duration::ZERO),
        };
        let pipeline = unsafe { Pipeline::new(&self.device, key) }?;
        Ok(self.last_pipeline.insert(Rc::new(pipeline)).creation)
    }

    fn time_dispatch(&mut self, program: &Program, groups: [u32; 3]) -> Result<Duration> {
        let (device, mut ticks) = (Rc::clone(&self.device), [0u64; 2]);
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        unsafe {
            let pool = device.own(device.create_query_pool(&info, None)?, ash::Device::destroy_query_pool);
            device.reset_query_pool(*pool, 0, 2);
            self.dispatch(program, groups, Some(*pool))?;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            device.get_query_pool_results(*pool, 0, &mut ticks, flags)?;
        }
        Ok(Duration::from_nanos(ticks[1].saturating_sub(ticks[0])).mul_f32(device.nanoseconds_in_a_tick))
    }
}
