package serialdrive

import (
	"context"
	"errors"
	"time"

	"shelfd/internal/wait"
)

const (
	defaultPollEvery = 200 * time.Millisecond
	// auditEvery bounds how long a radio that rebooted between two polls, unseen, keeps other settings.
	auditEvery = 30 * time.Second
	// longestRound ends a round whose closing frame never comes although others do.
	longestRound = 30 * time.Second
)

// poll asks each antenna in turn, for ever.
func (d *driver) poll(ctx context.Context) error {
	every := d.settings.PollEvery.Duration
	if every == 0 {
		every = defaultPollEvery
	}
	for audited := time.Now(); ; {
		for _, antenna := range d.antennas {
			began := time.Now()
			if err := d.round(ctx, antenna, began.Add(every)); err != nil {
				return err
			}
			if !wait.For(ctx, every-time.Since(began)) {
				return ctx.Err()
			}
		}
		if time.Since(audited) > auditEvery {
			if err := d.tune(ctx); err != nil {
				return err
			}
			audited = time.Now()
		}
	}
}

func (d *driver) round(ctx context.Context, antenna int, nextDue time.Time) error {
	d.antenna = antenna
	commands := d.settings.Commands.Poll
	for _, command := range commands[:len(commands)-1] {
		reply, err := d.exchange(ctx, d.request(command, antenna), replyWithin)
		if errors.Is(err, errNoReply) {
			return errFellSilent
		}
		if err != nil || reply.Fault != nil {
			return err // with the port not selected, the round would read another antenna
		}
	}
	if err := d.send(d.request(commands[len(commands)-1], antenna)); err != nil {
		return err
	}
	patience := d.settings.SilenceAfter.Duration
	for limit := time.Now().Add(longestRound); time.Now().Before(limit); {
		over, err := d.next(ctx, patience)
		if err != nil || over || patience == 0 && time.Now().After(nextDue) {
			return err
		}
	}
	return errFellSilent
}
