package pipeline

import (
	"context"
	"fmt"

	"shelfd/internal/fault"
)

// CodeCannotStore is the code of the warning that nothing is being recorded.
const CodeCannotStore = "cannot_store"

// Warnings tells of events that are not being stored, or not in time.
func (p *Pipeline) Warnings(context.Context) []fault.Error {
	damage := p.options.Store.Damage()
	health := p.Health()
	switch {
	case damage != nil:
		return []fault.Error{{
			Code:    "archive_damaged",
			Message: "Nothing is being recorded, because the archive is damaged.",
			Fix:     damage.Error(),
		}}
	case health.Fault != nil:
		return []fault.Error{{
			Code:    CodeCannotStore,
			Message: fmt.Sprintf("Nothing is being recorded: %v.", health.Fault),
			Fix:     "Free some space on the box's disk, or run shelfd doctor. Recording resumes by itself.",
		}}
	case health.Slowed:
		return []fault.Error{{
			Code:    "input_slowed",
			Message: "The shelves change faster than this box can record, so screens lag.",
			Fix:     "Use a faster disk, or fewer readers on this box. shelfd bench shows its limit.",
		}}
	}
	return nil
}
