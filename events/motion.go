package events

import (
	"math"
	"time"
)

// Angles that are plain numbers are radians. A tag that moves 2.6 cm towards the antenna turns its phase by one.
const (
	// A step is the turn between two reads that are from minStepGap to maxStepGap apart.
	minStepGap = 30 * time.Millisecond
	maxStepGap = 800 * time.Millisecond
	// minAllowance is the part of a step that noise, or a hand nearby, explains. It grows to noiseFactor
	// usual steps for a tag whose phase is noisy, and with the root of a gap of over slowGap seconds.
	minAllowance = 0.4
	noiseFactor  = 2.3
	slowGap      = 0.35
	// maxNoise is the usual step beyond which the phase says nothing.
	maxNoise = 0.5
	// noiseSteps is how many steps show the usual one, and noiseMemory how many it remembers.
	noiseSteps  = 8
	noiseMemory = 32

	// liftTravel is the travel, in allowances, that is a lift. maxStepTravel makes that take three steps.
	liftTravel    = 2.3
	maxStepTravel = 1.1
	// strayBand is how closely the step back from a stray read undoes the step out.
	strayBand = 0.15
	// cleanTurn is the net turn that is a lift, however slow, if the signal's strength has not changed. A reflection
	// that turns the phase so far changes the strength too, so each dB of that asks for turnPerDB more, up to liftTurn.
	cleanTurn = 2.0
	turnPerDB = 0.1
	liftTurn  = 4.0
	// maxTurnStep is the largest step whose direction is certain.
	maxTurnStep = 1.3
	// hopMargin is how much more movement it takes on a reader that hops. A read put down to the wrong channel
	// turns the phase alone, so an even signal asks for evenHopMargin, and each dB of change for marginPerDB less.
	hopMargin     = 1.4
	evenHopMargin = 2.2
	marginPerDB   = 0.25
	// travelMemory and turnMemory are the time constants, in seconds, with which each is forgotten.
	travelMemory = 3
	turnMemory   = 4

	// stillBand is how far the smoothed phase of a resting tag wanders. A hand that tries to be still does more.
	stillBand = 0.2
	// swayBand is the same for a tag with a poor signal, or with people about.
	swayBand = 0.6
	// dwellGap is the usual gap, in seconds, under which a tag is read several times between two hops.
	dwellGap = 0.1
	// dwellNoiseFactor is how many usual steps a resting tag turns between two hops.
	dwellNoiseFactor = 5
	// centreTime is how long a band is centred on the phase, which may have stopped at its edge.
	centreTime = 400 * time.Millisecond
)

// angle is a phase modulo pi, because readers flip it by half a turn at random. Its arithmetic wraps by itself.
type angle int16

const radiansPerUnit = math.Pi / (1 << 16)

func toAngle(radians float64) angle { return angle(int64(radians / radiansPerUnit)) }

func (a angle) radians() float32 { return float32(a) * radiansPerUnit }

// hasPhase reports whether the read has a phase that can be compared with others.
func (r *Read) hasPhase() bool {
	return r.HasPhase && math.Abs(r.Phase) < 1e6 && (r.FreqMHz > 0 || r.Channel > 0)
}

// motion follows the phase of one tag at one antenna.
type motion struct {
	// phase, channel and at are of the read that the next step starts from. at is on the device's clock, if it has one.
	phase   angle
	channel uint8
	at      time.Duration
	// offsets is nil until the reader hops.
	offsets *channelOffsets

	// noise is that of steps on one channel, and hopNoise that of steps from one to another.
	noise, hopNoise noise
	// gap is the usual time between the reads that it takes, in seconds.
	gap float32

	// travel sums what recent steps had beyond their allowance, and turn sums them with their signs.
	travel, turn float32
	// swing is how far the strength has lately been from rest, in dB.
	swing float32
	// lastStep and lastTravel are the latest step and what it added.
	lastStep, lastTravel float32
	// calmAt is when neither last showed any movement.
	calmAt time.Duration

	// position is the sum of all steps, and smooth follows it.
	position, smooth angle
	still, swaying   stay
	// restingAt is where the tag last lay still on its shelf.
	restingAt angle
	// dwellTurn is the sum of the steps since the last hop, while the tag is in hand.
	dwellTurn angle
}

// noise is the usual step of a resting tag.
type noise struct {
	usual float32
	steps uint8
}

func (n *noise) learn(step float32) {
	if n.learned() {
		// The start of a lift must not pass for noise.
		step = min(step, 2*n.usual+0.05)
	}
	n.steps = min(n.steps+1, noiseMemory)
	n.usual += (step - n.usual) / float32(n.steps)
}

func (n *noise) learned() bool { return n.steps >= noiseSteps }

func (n *noise) high() bool { return n.learned() && n.usual > maxNoise }

func (n *noise) low() bool { return n.learned() && n.usual <= maxNoise }

// stay is a time for which a phase has kept near one place.
type stay struct {
	place angle
	since time.Duration
}

func (s *stay) follow(now time.Duration, phase angle, band float32) {
	if abs((phase - s.place).radians()) > band {
		*s = stay{place: phase, since: now}
	} else if now-s.since < centreTime {
		s.place += (phase - s.place) / 4
	}
}

func newMotion(now time.Duration, channel uint8) *motion {
	return &motion{channel: channel, at: never, calmAt: now, still: stay{since: now}, swaying: stay{since: now}}
}

// note takes a read that has a phase, and reports whether it made a step. A tag in hand teaches nothing about noise.
func (m *motion) note(now time.Duration, r *Read, channel uint8, inHand bool) bool {
	at := now
	if r.DeviceTime != 0 {
		at = r.DeviceTime
	}
	gap := at - m.at
	if gap.Abs() < minStepGap {
		return false
	}
	stepNoise := &m.noise
	hopped := channel != m.channel
	if hopped {
		stepNoise = &m.hopNoise
	}
	step, known := m.stepTo(toAngle(r.Phase), channel, inHand)
	first := m.at == never
	m.at = at
	if first || gap < 0 {
		return false
	}
	elapsed := seconds(gap)
	m.fade(elapsed)
	if !inHand {
		m.learnGap(gap)
	}
	if inHand && m.hops() && m.noise.low() && m.gap < dwellGap {
		m.followDwell(now, step, hopped)
	} else if known {
		m.followPosition(now, step, inHand)
	}
	if !known {
		return false
	}
	if gap > maxStepGap {
		return false
	}
	if stepNoise.low() {
		m.addStep(step.radians(), stepNoise.usual, stepNoise.allowance(elapsed))
	}
	if m.travel < liftTravel/8 && abs(m.turn) < cleanTurn/3 {
		m.calmAt = now
	}
	if !inHand {
		stepNoise.learn(abs(step.radians()))
	}
	return true
}

// stepTo gives the turn since the last read, unless it is the first on a channel.
func (m *motion) stepTo(phase angle, channel uint8, inHand bool) (step angle, known bool) {
	known = true
	if channel != m.channel {
		if m.offsets == nil {
			m.offsets = &channelOffsets{known: 1 << m.channel}
		}
		m.channel = channel
		step, known = m.offsets.hop(channel, phase-m.phase, inHand || m.hopNoise.high())
		m.phase = phase - m.offsets.of[channel]
		return step, known
	}
	if m.offsets != nil {
		phase -= m.offsets.of[channel]
	}
	step = phase - m.phase
	m.phase = phase
	return step, known
}

func (m *motion) addStep(step, usual, allowance float32) {
	if abs(step) < maxTurnStep {
		m.turn += step * minAllowance / allowance
	}
	if alone := m.lastTravel > 0 && m.travel < m.lastTravel+0.1; alone && abs(step+m.lastStep) < strayBand {
		// The read before was a stray: the phase is back where it was.
		m.travel = max(0, m.travel-m.lastTravel)
		m.lastTravel = 0
		return
	}
	excess := abs(step)/allowance - 1
	if excess < 0 {
		// Noise passes the allowance now and then, so a noisy tag's small steps take more off the travel.
		excess *= 2 * usual / allowance
	}
	m.lastStep = step
	m.lastTravel = min(excess, maxStepTravel)
	m.travel = max(0, m.travel+m.lastTravel)
}

func (m *motion) followPosition(now time.Duration, step angle, inHand bool) {
	m.position += step
	m.smooth += (m.position - m.smooth) / 3
	m.still.follow(now, m.smooth, max(stillBand, 1.5*m.noise.usual))
	m.swaying.follow(now, m.smooth, swayBand)
	if !inHand && now-m.still.since >= time.Second {
		m.restingAt = m.smooth
	}
}

// followDwell judges a tag in hand by how far it turns between two hops, since its offsets no longer hold.
func (m *motion) followDwell(now time.Duration, step angle, hopped bool) {
	m.dwellTurn += step
	if hopped {
		m.dwellTurn = 0
	}
	turn := abs(m.dwellTurn.radians())
	if turn > max(stillBand, dwellNoiseFactor*m.noise.usual) {
		m.still.since = now
	}
	if turn > max(swayBand, 2*dwellNoiseFactor*m.noise.usual) {
		m.swaying.since = now
	}
}

func (m *motion) fade(seconds float32) {
	m.travel *= max(0, 1-seconds/travelMemory)
	m.turn *= max(0, 1-seconds/turnMemory)
	m.swing *= max(0, 1-seconds/turnMemory)
}

func (m *motion) learnGap(gap time.Duration) {
	if m.gap == 0 {
		m.gap = seconds(gap)
	}
	m.gap += (min(seconds(gap), 3*m.gap) - m.gap) / 16
	if gap > freshFor {
		// The tag is at the edge of the field now, where the noise is another.
		m.noise = noise{}
		m.hopNoise = noise{}
	}
}

// allowance is the part of a step that is no movement. Slow reads leave more time for mere swaying.
func (n *noise) allowance(gap float32) float32 {
	allowance := max(minAllowance, noiseFactor*n.usual)
	if gap > slowGap {
		allowance = max(allowance, minAllowance*float32(math.Sqrt(float64(gap/slowGap))))
	}
	return allowance
}

func (m *motion) hops() bool { return m != nil && m.offsets != nil }

func (m *motion) noisy() bool { return m.noise.high() }

// usable reports whether the phase could show a lift.
func (m *motion) usable() bool {
	return m != nil && (m.noise.low() || m.hopNoise.low()) && m.gap < seconds(maxStepGap)
}

// progress is how much of a lift the recent steps amount to. One is a lift.
func (m *motion) progress() float32 {
	if m.hops() {
		margin := max(hopMargin, evenHopMargin-marginPerDB*m.swing)
		return max(m.travel/liftTravel/margin, abs(m.turn)/liftTurn)
	}
	return max(m.travel/liftTravel, abs(m.turn)/min(liftTurn, cleanTurn+turnPerDB*m.swing))
}

// calm forgets the movement so far.
func (m *motion) calm(now time.Duration) {
	m.travel = 0
	m.turn = 0
	m.calmAt = now
}

// restHere takes the tag's present place as its resting one.
func (m *motion) restHere(now time.Duration) {
	m.calm(now)
	m.restingAt = m.smooth
	if m.offsets != nil {
		m.offsets.known = 1 << m.channel
	}
}
