package impinj

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"shelfd/events"
	"shelfd/internal/wait"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	superviseEvery = 5 * time.Second
	codeNotStarted = "not_started"
)

// Supervise keeps a reader reading whose reads come another way, until ctx ends.
// Its success proves nothing about that other way.
func (c *Control) Supervise(ctx context.Context, session *device.Session) {
	for {
		reader, err := c.open()
		for err == nil {
			if err = reader.keepReading(ctx, session); err == nil {
				session.ClearWarning(codeNotStarted)
				session.ClearWarning(device.CodeRegionRefused)
				wait.For(ctx, superviseEvery)
			}
		}
		if ctx.Err() != nil {
			reader.stop()
		}
		reader.client.CloseIdleConnections()
		if ctx.Err() != nil {
			return
		}
		reader.showTrouble(session, device.AsFault(err))
		if !wait.For(ctx, superviseEvery) {
			return
		}
	}
}

// showTrouble makes a fault only of a reader that we keep from reading. In any other case reads may still come.
func (a *api) showTrouble(session *device.Session, fault *device.Fault) {
	session.ClearWarning(codeNotStarted)
	session.ClearWarning(device.CodeRegionRefused)
	switch {
	case fault.Code != device.CodeRegionRefused:
		session.Warn(device.Fault{Code: codeNotStarted, Message: "shelfd cannot start the reader. " + fault.Message, Mend: fault.Mend})
	case a.foreign:
		session.Warn(*fault)
	default:
		session.Fail(fault)
	}
}

// Stream is the transport that starts the reader and follows its events.
func (c *Control) Stream(parent context.Context, session *device.Session) error {
	reader, err := c.open()
	if err != nil {
		return err
	}
	defer reader.client.CloseIdleConnections()
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	if err := reader.keepReading(ctx, session); err != nil {
		return err
	}
	defer func() {
		if parent.Err() != nil {
			reader.stop()
		}
	}()
	response, err := reader.request(ctx, http.MethodGet, "/data/stream", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	in := intake.New(session)
	defer in.Close()
	go func() { cancel(follow(response.Body, in)) }()
	// The stream's own keep-alives are too rare to vouch for an empty shelf.
	for err == nil {
		in.Say(events.Read{Kind: events.ReadAlive})
		wait.For(ctx, device.StreamPollEvery)
		err = reader.keepReading(ctx, session)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func follow(stream io.Reader, in *intake.Intake) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, message.MaxBytes)
	for lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			in.Take(&intake.Message{Payload: line})
		}
	}
	if lines.Err() != nil {
		return lines.Err()
	}
	return errors.New("it ended its stream")
}
