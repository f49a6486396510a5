//! The sentence that says how the GPU compares with the CPU.

use crate::app::cli::table::format_ratio;
use crate::life::Size;

pub const GPU_FAILED: &str = "The GPU failed, so it cannot be compared with the CPU.";

/// The rates of both engines on one grid.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub size: Size,
    pub gpu_rate: f64,
    pub cpu_rate: f64,
    pub threads: usize,
}

/// `comparison` is of a hardware GPU, if one was measured beside the CPU.
pub fn verdict(has_hardware: bool, comparison: Option<Comparison>) -> String {
    let Some(Comparison { size, gpu_rate, cpu_rate, threads }) = comparison else {
        return if has_hardware {
            "The hardware GPU was not measured beside the CPU; leave out --engine and --adapter to compare them."
        } else {
            "There is no hardware GPU to compare with the CPU."
        }
        .into();
    };
    let (threads, verb) =
        if threads == 1 { ("one thread".into(), "is") } else { (format!("{threads} threads"), "are") };
    if gpu_rate >= cpu_rate {
        format!("The GPU is {} times as fast as the CPU's {threads} at {size}.", format_ratio(gpu_rate / cpu_rate))
    } else {
        format!("The CPU's {threads} {verb} {} times as fast as the GPU at {size}.", format_ratio(cpu_rate / gpu_rate))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_one_comes_first() {
        let say = |gpu_rate, threads| {
            verdict(true, Some(Comparison { size: Size::square(16_384), gpu_rate, cpu_rate: 2e11, threads }))
        };
        assert_eq!(say(1.66e13, 16), "The GPU is 83.0 times as fast as the CPU's 16 threads at 16384x16384.");
        assert_eq!(say(8e10, 1), "The CPU's one thread is 2.50 times as fast as the GPU at 16384x16384.");
        assert!(verdict(true, None).contains("not measured") && verdict(false, None).contains("no hardware GPU"));
    }
}
