package bench

import "time"

// Plan holds the sizes of the measurements.
type Plan struct {
	// Shares are the archived shares of the input, in thousandths, with input at full speed.
	Shares []int
	// Rates are fixed inputs in reads a second, each tried at each of RateShares.
	Rates, RateShares []int
	// Burst is the length of one case at full speed, and Paced of one at a fixed rate.
	Burst, Paced time.Duration

	// Tags are on the shelves, which are watched for Watch and flooded for Flood.
	Tags         int
	Watch, Flood time.Duration

	// Tuples are joined at each of Intervals.
	Tuples    int
	Intervals []time.Duration

	// BrokerTags and BrokerReads size the cost of a read, and Events the histories. Each pair is few, then many.
	BrokerTags  [2]int
	BrokerReads int
	Events      [2]int
	Rest        time.Duration

	// PeerMessages go to each program that Peers compares, from the fewer of BrokerTags.
	PeerMessages int
}

// Quick is a plan for an installer who waits.
func Quick() Plan {
	plan := Full()
	plan.Shares = []int{5, 10}
	plan.RateShares = []int{5}
	plan.Burst = 200 * time.Millisecond
	plan.Paced = 250 * time.Millisecond
	plan.Watch = 2 * time.Second
	plan.Flood = 4 * time.Second
	plan.Intervals = milliseconds(0, 5, 20)
	plan.BrokerReads = 300_000
	plan.Events = [2]int{10_000, 100_000}
	plan.Rest = 3 * time.Second
	plan.PeerMessages = 50_000
	return plan
}

// Full is the papers' whole sweep, and histories of up to ten million events.
func Full() Plan {
	return Plan{
		Shares: []int{1, 2, 5, 10, 20, 40}, Rates: []int{10_000, 100_000}, RateShares: []int{5, 10},
		Burst: 500 * time.Millisecond, Paced: time.Second,
		Tags: 50_000, Watch: 10 * time.Second, Flood: 10 * time.Second,
		Tuples: 100, Intervals: milliseconds(0, 2, 5, 10, 20, 35, 50),
		BrokerTags: [2]int{10_000, 100_000}, BrokerReads: 2_000_000,
		Events: [2]int{1_000_000, 10_000_000}, Rest: 10 * time.Second,
		PeerMessages: 200_000,
	}
}

func milliseconds(counts ...time.Duration) []time.Duration {
	for i := range counts {
		counts[i] *= time.Millisecond
	}
	return counts
}
