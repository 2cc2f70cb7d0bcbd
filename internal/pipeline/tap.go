package pipeline

import "shelfd/events"

// Tap is shown each report that reaches the detector, under the pipeline's lock.
// It must not wait, or keep the report's Reads.
type Tap func(events.Report)

func (t Tap) show(report events.Report) {
	if t != nil {
		t(report)
	}
}
