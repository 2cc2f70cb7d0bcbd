package maintenance

import (
	"context"
	"fmt"
	"time"

	"shelfd/internal/fault"
	"shelfd/store"
)

// CodeEventsLost marks the warning that stored events have gone.
const CodeEventsLost = "events_lost"

// lossShownFor is running time: long enough for each shift to see the warning.
const lossShownFor = 48 * time.Hour

// DescribeLoss tells a person what a loss means for the shop.
func DescribeLoss(loss store.Loss) fault.Error {
	return fault.Error{
		Code: CodeEventsLost,
		Message: fmt.Sprintf("Damage on the box's disk lost the last %d events before the start on %s.",
			loss.Events(), loss.Found.Format(time.DateOnly)),
		Fix: "Check the shelves' counts, and any sales and edits made just before then. " +
			"If it happens again, replace the disk.",
	}
}

func (s *Service) lossWarnings(ctx context.Context) []fault.Error {
	loss, lost := s.Store.LastLoss()
	if !lost {
		return nil
	}
	if runTime, err := s.Store.RunTime(ctx); err == nil && runTime-loss.RunTime > lossShownFor {
		return nil
	}
	return []fault.Error{DescribeLoss(loss)}
}
