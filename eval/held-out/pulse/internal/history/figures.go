package history

import (
	"slices"
	"time"

	"example.com/pulse/internal/probe"
)

// Availability is the percentage of probes that succeeded.
func Availability(results []probe.Result) float64 {
	up := 0
	for _, result := range results {
		if result.Err == nil {
			up++
		}
	}
	return 100 * float64(up) / float64(max(len(results), 1))
}

// Quantile gives a percentile of the latency, by nearest rank.
func Quantile(results []probe.Result, share float64) time.Duration {
	latencies := []time.Duration{}
	for _, result := range results {
		if result.Err == nil {
			latencies = append(latencies, result.Latency)
		}
	}
	if len(latencies) == 0 {
		return 0
	}
	slices.Sort(latencies)
	return latencies[int(share*float64(len(latencies)-1))]
}
