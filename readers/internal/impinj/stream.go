package impinj

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/wait"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	streamSettingsPath = "/http-stream"
	keepAliveKey       = "keepAliveIntervalSeconds"
	// A stream has stalled when it misses three keep-alives, each of which may be a little late.
	missedKeepAlives = 3
	keepAliveSlack   = time.Second
	// slowStall is the maker's advice for a stream whose keep-alive is its own.
	slowStall = 90 * time.Second

	codeSlowKeepAlive = "slow_keep_alive"
)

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
	patience, err := reader.hastenKeepAlive(ctx, session)
	if err != nil {
		return err
	}
	response, err := reader.request(ctx, http.MethodGet, "/data/stream", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	in := intake.New(session)
	defer in.Close()
	stall := time.AfterFunc(patience, func() { cancel(reader.stalled(patience)) })
	defer stall.Stop()
	go func() { cancel(reader.follow(watchedBody{response.Body, stall, patience}, in)) }()
	for err == nil && wait.For(ctx, device.StreamPollEvery) {
		err = reader.keepReading(ctx, session)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// hastenKeepAlive asks for a keep-alive each second, and returns how long the stream may then be quiet.
func (a *api) hastenKeepAlive(ctx context.Context, session *device.Session) (time.Duration, error) {
	// The other settings are sent back as they are, whichever this firmware has.
	settings, err := enquire[map[string]json.RawMessage](ctx, a, streamSettingsPath)
	if err != nil {
		return 0, err
	}
	wanted := fmt.Sprint(device.StreamPollEvery.Seconds())
	if string(settings[keepAliveKey]) != wanted {
		if settings == nil {
			settings = map[string]json.RawMessage{}
		}
		settings[keepAliveKey] = json.RawMessage(wanted)
		body, _ := json.Marshal(settings) // it was JSON a moment ago
		_, err = a.call(ctx, http.MethodPut, streamSettingsPath, body)
	}
	if isRefusal(err) {
		session.Warn(device.Fault{
			Code:    codeSlowKeepAlive,
			Message: "The reader will not send a keep-alive each second, so it counts as down while it reads no tag.",
			Mend:    "Update its firmware, or leave a spare tag in its field.",
		})
		return slowStall, nil
	}
	session.ClearWarning(codeSlowKeepAlive)
	return missedKeepAlives*device.StreamPollEvery + keepAliveSlack, err
}

func (a *api) stalled(patience time.Duration) *device.Fault {
	return &device.Fault{
		Code:    device.CodeSilent,
		Message: fmt.Sprintf("The stream from the reader at %s was silent for %v.", a.target.Address, patience),
		Mend:    "shelfd opens it again. If this keeps happening, check the network, or restart the reader.",
	}
}

// watchedBody runs its timer only while it waits for bytes, so that a slow archive is not taken for a stall.
type watchedBody struct {
	io.Reader
	stall    *time.Timer
	patience time.Duration
}

func (b watchedBody) Read(buffer []byte) (int, error) {
	b.stall.Reset(b.patience)
	defer b.stall.Stop()
	return b.Reader.Read(buffer)
}

// follow takes only the stream's own lines as signs of life: the status comes
// on another connection, and answers even while the stream has stalled.
func (a *api) follow(stream io.Reader, in *intake.Intake) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, message.MaxBytes)
	var lastSign time.Time
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		// The reader sends no keep-alive while it has events, which need not be tags.
		if a.reading.Load() && (len(line) == 0 || time.Since(lastSign) > device.StreamPollEvery) {
			in.Say(events.Read{Kind: events.ReadAlive})
			lastSign = time.Now()
		}
		if len(line) > 0 {
			in.Take(&intake.Message{Payload: line})
		}
	}
	if lines.Err() != nil {
		return lines.Err()
	}
	return errors.New("it ended its stream")
}
