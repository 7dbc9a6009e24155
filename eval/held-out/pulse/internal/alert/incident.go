package alert

import (
	"time"

	"example.com/pulse/internal/probe"
)

const failuresToOpen = 3

type Incident struct {
	Target       string
	Opened       time.Time
	Acknowledged bool
}

type Window struct{ From, To time.Time }

// isUnsettled says that a target is flapping: it changed state often in its last twenty probes.
func isUnsettled(results []probe.Result) bool {
	recent := results[max(len(results)-20, 0):]
	changes := 0
	for at := 1; at < len(recent); at++ {
		if (recent[at].Err == nil) != (recent[at-1].Err == nil) {
			changes++
		}
	}
	return changes >= 6
}

func inMaintenance(windows []Window, now time.Time) bool {
	for _, window := range windows {
		if now.After(window.From) && now.Before(window.To) {
			return true
		}
	}
	return false
}

func Consider(results []probe.Result, windows []Window, now time.Time) *Incident {
	if len(results) < failuresToOpen || isUnsettled(results) || inMaintenance(windows, now) {
		return nil
	}
	for _, result := range results[len(results)-failuresToOpen:] {
		if result.Err == nil {
			return nil
		}
	}
	return &Incident{Target: results[0].Target, Opened: now}
}
