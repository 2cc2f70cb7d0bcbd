package serialdrive

import (
	"cmp"
	"context"
	"time"

	"shelfd/readers/internal/serialproto"
)

// usualChannels is as many as the largest USB controller has.
var usualChannels = []int{1, 2, 3, 4, 5, 6, 7, 8}

// survey keeps asking a hub about its sensors, and listens between the questions.
// There is no set-up, since any one channel may be empty and give no answer.
func (d *driver) survey(ctx context.Context, hub serialproto.Hub) error {
	channels := usualChannels
	if len(d.session.Spec.Antennas) > 0 {
		channels = d.antennas
	}
	hub.Watch(d.session.Spec.Name, channels)
	d.namesOwnAntennas = true
	d.begin()
	every := cmp.Or(d.settings.PollEvery.Duration, defaultPollEvery)
	// Silence is counted in questions, so that our own stall is not taken for it.
	patience := max(int(d.settings.SilenceAfter.Duration/every), 1)
	left := patience + len(channels)
	for ; left > 0; left-- {
		understood := d.understood
		question, news := hub.Question()
		d.report(news)
		if err := d.send(question); err != nil {
			return err
		}
		for next := time.Now().Add(every); time.Now().Before(next); {
			if _, err := d.listen(ctx); err != nil {
				return err
			}
		}
		if d.understood > understood {
			left = patience + 1
		}
	}
	return errFellSilent
}
