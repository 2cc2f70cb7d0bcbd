package impinj

import (
	"context"
	"time"

	"shelfd/internal/plumbing/wait"
	"shelfd/readers/internal/device"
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
			err = reader.keepReading(ctx, session)
			if err == nil {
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
		session.Warn(device.Fault{
			Code:    codeNotStarted,
			Message: "shelfd cannot start the reader. " + fault.Message,
			Mend:    fault.Mend,
		})
	case a.foreign:
		session.Warn(*fault)
	default:
		session.Fail(fault)
	}
}
