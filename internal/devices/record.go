package devices

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"shelfd/internal/devices/recording"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/internal/plumbing/wait"
	"shelfd/readers"
	"shelfd/web"
)

const (
	// MaxRecording is the longest that one recording may run.
	MaxRecording  = 24 * time.Hour
	recordingType = "application/x-ndjson"
	// startWithin is how long a reader that is in the settings may take to start.
	startWithin = 5 * time.Second
)

func (s *Service) recordingRoute() httpapi.Route {
	route := httpapi.Raw("GET /api/v1/readers/{name}/recording", web.RoleAdmin,
		"A reader's bytes and reads as they come, one JSON object a line", recordingType, s.streamRecording)
	route.Stream = true
	return httpapi.Describe[recording.Entry](route)
}

type recordingInput struct {
	Name    string `path:"name"`
	Seconds string `query:"seconds" default:"60" doc:"How long to record"`
}

func (s *Service) streamRecording(w http.ResponseWriter, r *http.Request, in recordingInput) error {
	seconds, err := strconv.ParseFloat(in.Seconds, 64)
	inRange := seconds > 0 && seconds <= MaxRecording.Seconds()
	if err != nil || !inRange {
		return fault.New(fault.Invalid, "", "seconds must be a number above 0 and at most %.0f", MaxRecording.Seconds())
	}
	recorder := recording.NewRecorder()
	stop, err := s.tap(r.Context(), in.Name, recorder.See)
	if err != nil {
		return err
	}
	defer stop()
	w.Header().Set("Content-Type", recordingType)
	if r.Method == http.MethodHead {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(seconds*float64(time.Second)))
	defer cancel()
	encoder := json.NewEncoder(w)
	_ = recorder.Follow(ctx, func(entries []recording.Entry) error { // fails only when the client has gone
		for _, entry := range entries {
			if err := encoder.Encode(entry); err != nil {
				return err
			}
		}
		return http.NewResponseController(w).Flush()
	})
	return nil
}

func (s *Service) tap(ctx context.Context, name string, see func(readers.Traffic)) (stop func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for {
		stop, err = s.manager.Tap(name, see)
		if !errors.Is(err, readers.ErrUnknownReader) {
			return stop, err
		}
		if !s.has(name) || !wait.For(ctx, 10*time.Millisecond) {
			return nil, notRunning(name).WithFix("GET /api/v1/readers lists them")
		}
	}
}
