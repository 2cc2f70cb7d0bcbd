package events

import (
	"math"
	"time"
)

var (
	minPatience = 0.8
	pLong       = 9.0
	pLongMin    = 1.3
	pMean       = 2.0
	pDev        = 10.0
	pLate       = 3.0
	pLateMin    = 0.25
	pReg        = 3.0
	pTrust      = 4.0
)

const (
	// sameRound is the gap below which two reads are one sighting, as in a batch.
	sameRound = 5 * time.Millisecond
	// meanMemory is how many gaps the mean and the variance remember.
	meanMemory = 512
	// longestMemory is the time constant, in seconds, with which the longest gap is forgotten.
	longestMemory = 1800
	// unlearnedPatience is the wait for a tag with hardly any gaps to learn from.
	unlearnedPatience = 6 * time.Second
	// poorPatience is the wait beyond which an irregular tag is too weak to judge.
	poorPatience = 15 * time.Second

	minTrust = 3 * time.Second
	maxTrust = 9 * time.Second
)

// rhythm is how a resting tag is read. Gaps are in seconds.
type rhythm struct {
	mean, variance, longest float32
	gaps                    uint32
	// before is the patience that was saved before a restart.
	before float32
}

func (r *rhythm) learn(d time.Duration) {
	if d < sameRound {
		return
	}
	gap := seconds(d)
	r.gaps = min(r.gaps+1, 1<<20)
	weight := 1 / float32(min(r.gaps, meanMemory))
	off := gap - r.mean
	r.mean += weight * off
	r.variance = (1 - weight) * (r.variance + weight*off*off)
	r.longest = max(gap, r.longest*(1-gap/longestMemory))
}

func (r *rhythm) deviation() float64 { return math.Sqrt(float64(r.variance)) }

// periodic reports whether the tag is slow because its reader is, not because it is weak.
func (r *rhythm) periodic() bool {
	return r.mean > 0.4 && r.deviation() < 0.35*float64(r.mean)
}

// patience is the silence after which the tag has probably left.
func (r *rhythm) patience() time.Duration {
	if r.gaps < 2 {
		return max(unlearnedPatience, duration(r.before), duration(4*r.longest))
	}
	mean, longest := float64(r.mean), float64(r.longest)
	if r.periodic() {
		return duration(float32(max(pReg*mean+0.1, 1.3*longest)))
	}
	// The longest of n gaps grows with log n, so the margin over it shrinks as more are seen.
	remembered := min(float64(r.gaps), longestMemory/mean)
	margin := max(pLongMin, pLong/math.Log(remembered+4))
	return duration(float32(max(minPatience, margin*longest, pMean*mean+pDev*r.deviation())))
}

// lateAfter is a silence that is unusual for the tag, though no proof of anything.
func (r *rhythm) lateAfter() time.Duration {
	return duration(float32(max(pLateMin, 1.2*float64(r.mean)+pLate*r.deviation())))
}

// poor reports whether the tag is read too seldom and too unevenly to tell a pick-up from a gap.
func (r *rhythm) poor() bool { return r.patience() > poorPatience && !r.periodic() }

// trustAfter is how long an absence must last to count, for a tag with this patience.
func trustAfter(patience time.Duration) time.Duration {
	if patience > maxTrust {
		return 2 * patience
	}
	return min(max(time.Duration(pTrust*float64(patience)), minTrust), maxTrust)
}

func seconds(d time.Duration) float32 { return float32(d) / float32(time.Second) }

func duration(seconds float32) time.Duration { return time.Duration(seconds * float32(time.Second)) }
