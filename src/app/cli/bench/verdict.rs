//! The sentence that says how the GPU compares with the CPU.

use super::best_adapter::BestAdapter;
use crate::app::bench::stepping::GpuAndCpuRates;
use crate::app::cli::table::format_ratio;

pub const GPU_FAILED: &str = "The GPU failed, so it cannot be compared with the CPU.";

/// Says whether a hardware GPU or the CPU is faster, and by how much.
pub fn of_rates(rates: GpuAndCpuRates) -> String {
    let GpuAndCpuRates { size, gpu_rate, cpu_rate, cpu_threads } = rates;
    let threads = if cpu_threads == 1 { "one thread".into() } else { format!("{cpu_threads} threads") };
    if gpu_rate >= cpu_rate {
        format!("The GPU is {} times as fast as the CPU's {threads} at {size}.", format_ratio(gpu_rate / cpu_rate))
    } else {
        let verb = if cpu_threads == 1 { "is" } else { "are" };
        format!("The CPU's {threads} {verb} {} times as fast as the GPU at {size}.", format_ratio(cpu_rate / gpu_rate))
    }
}

/// Says why no hardware GPU was measured beside the CPU.
pub fn without_rates(best_adapter: BestAdapter) -> &'static str {
    match best_adapter {
        BestAdapter::Hardware => {
            "The hardware GPU was not measured beside the CPU; leave out --engine and --adapter to compare them."
        }
        BestAdapter::Software | BestAdapter::Missing => "There is no hardware GPU to compare with the CPU.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Size;

    #[test]
    fn the_faster_one_comes_first() {
        let say = |gpu_rate, cpu_threads| {
            of_rates(GpuAndCpuRates { size: Size::square(16_384), gpu_rate, cpu_rate: 2e11, cpu_threads })
        };
        assert_eq!(say(1.66e13, 16), "The GPU is 83.0 times as fast as the CPU's 16 threads at 16384x16384.");
        assert_eq!(say(8e10, 1), "The CPU's one thread is 2.50 times as fast as the GPU at 16384x16384.");
        assert!(without_rates(BestAdapter::Hardware).contains("not measured"));
        assert!(without_rates(BestAdapter::Software).contains("no hardware GPU"));
    }
}
