package serialdrive

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/plumbing/wait"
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
	choice := newPollChoice(d.settings.Commands)
	for audited := time.Now(); ; {
		for _, antenna := range d.antennas {
			began := time.Now()
			if err := d.pollAntenna(ctx, choice, antenna, began.Add(every)); err != nil {
				return err
			}
			if !wait.For(ctx, every-time.Since(began)) {
				return ctx.Err()
			}
		}
		choice.nextPass()
		if time.Since(audited) > auditEvery {
			if err := d.tune(ctx); err != nil {
				return err
			}
			audited = time.Now()
		}
	}
}

func (d *driver) pollAntenna(ctx context.Context, choice *pollChoice, antenna int, nextDue time.Time) error {
	commands := choice.commands()
	d.antenna = antenna
	d.portPolled = slices.ContainsFunc(commands, func(command string) bool {
		return strings.Contains(command, profiles.AntennaSlot)
	})
	d.outcome = roundOutcome{}
	err := d.round(ctx, commands, choice.onTrial(), nextDue)
	d.onTrial = false
	if errors.Is(err, errFellSilent) && choice.onTrial() {
		choice.settle(d.settings.Commands.FallbackPoll) // if the reader is gone, that will say so
		return nil
	}
	choice.note(d.outcome)
	return err
}

func (d *driver) round(ctx context.Context, commands []string, onTrial bool, nextDue time.Time) error {
	for _, command := range commands[:len(commands)-1] {
		reply, err := d.exchange(ctx, d.request(command, d.antenna), replyWithin)
		if errors.Is(err, errNoReply) {
			return errFellSilent
		}
		if err != nil || reply.Fault != nil {
			return err // with the port not selected, the round would read another antenna
		}
	}
	d.onTrial = onTrial
	if err := d.send(d.request(commands[len(commands)-1], d.antenna)); err != nil {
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
