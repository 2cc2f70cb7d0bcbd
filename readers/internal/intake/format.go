package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

const (
	// badInARow is how many bad messages, with no good one between, are more than an accident.
	badInARow = 3
	// badFor is longer than a reader's round of its tags, so a few unreadable tags among good ones are not enough.
	badFor = time.Second
	// badRemembered is how long after a bad message a sign of life proves nothing.
	badRemembered = 10 * time.Second
)

// formatState is how well a reader's latest messages fit its profile.
type formatState uint8

const (
	formatFits formatState = iota
	// formatDoubtful is shown as a warning.
	formatDoubtful
	// formatWrong means that the reader's shelves cannot be seen.
	formatWrong
)

// decoded is what one message came to.
type decoded struct {
	topic string
	reads []events.Read
	// rejected says that the message, or a record in it, was broken.
	rejected bool
}

// formatCheck tells a device that sends the wrong format from one that sends a bad message now and then.
type formatCheck struct {
	continuous bool
	state      formatState

	// hadItem and hadLife say that a tag or weight, and a sign of life, have been understood.
	hadItem, hadLife bool
	// itemTopic carried the last tag or weight. Devices also chatter on other topics.
	itemTopic string

	bad               int
	firstBad, lastBad time.Time
}

func (f *formatCheck) note(now time.Time, msg decoded) {
	switch {
	case slices.ContainsFunc(msg.reads, IsItem):
		f.hadItem = true
		if f.itemTopic != msg.topic {
			f.itemTopic = strings.Clone(msg.topic) // it shares its memory with the whole packet
		}
		f.reset()
	case slices.ContainsFunc(msg.reads, isLost):
		f.noteLost()
	case slices.ContainsFunc(msg.reads, isAlive):
		f.hadLife = true
		if now.Sub(f.lastBad) >= badRemembered {
			f.reset()
		}
	case f.hadItem && msg.topic != f.itemTopic:
	case msg.rejected:
		f.noteRejected(now)
	case !f.hadItem && !f.hadLife && slices.ContainsFunc(msg.reads, isUnknown):
		// Healthy devices send such messages too, so they count only while nothing else has come.
		f.bad++
		if f.bad >= badInARow {
			f.state = max(f.state, formatDoubtful)
		}
	}
}

func (f *formatCheck) noteRejected(now time.Time) {
	if f.firstBad.IsZero() {
		f.firstBad = now
	}
	f.lastBad = now
	f.bad++
	switch {
	case f.bad >= badInARow && (!f.continuous || now.Sub(f.firstBad) >= badFor):
		f.state = formatWrong
	case f.bad >= badInARow, !f.hadItem:
		f.state = formatDoubtful
	}
}

// noteLost keeps the warning, and believes the device's next sign of life: it may have been set right meanwhile.
func (f *formatCheck) noteLost() {
	state := min(f.state, formatDoubtful)
	f.reset()
	f.state = state
}

func (f *formatCheck) reset() {
	f.state = formatFits
	f.bad = 0
	f.firstBad = time.Time{}
	f.lastBad = time.Time{}
}

// distrustsLife reports whether to withhold signs of life. A reader that is
// alive and names no tag would otherwise have its whole shelf picked up.
func (f *formatCheck) distrustsLife(now time.Time) bool {
	return f.state == formatWrong || f.bad >= badInARow && now.Sub(f.lastBad) < badRemembered
}

// IsItem says whether a read tells of a tag or a weight.
func IsItem(read events.Read) bool { return read.Tag != "" || read.Kind == events.ReadWeight }

func isAlive(read events.Read) bool   { return read.Kind == events.ReadAlive }
func isLost(read events.Read) bool    { return read.Kind == events.ReadLost }
func isUnknown(read events.Read) bool { return read.Kind == events.ReadOther && read.Detail == "" }

// formatFault says what the profile's devices should send.
func formatFault(profile *profiles.Profile) device.Fault {
	fix := append([]string{"Choose the model that the device is, or set the device up for this one."}, profile.Setup...)
	var fields []string
	for _, rule := range profile.Message.JSON {
		if field := cmp.Or(rule.Tag, rule.Grams); field != "" && !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	hasExample := slices.ContainsFunc(profile.Setup, func(step string) bool { return strings.Contains(step, `{"`) })
	if len(fields) > 0 && !hasExample {
		fix = append(fix, fmt.Sprintf("In JSON, the tag or weight belongs in %s.", strings.Join(fields, " or ")))
	}
	return device.Fault{
		Code:    device.CodeWrongFormat,
		Message: fmt.Sprintf("Messages arrive, but they do not fit the model %q.", profile.Title),
		Mend:    strings.Join(fix, " "),
	}
}
