package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/devices/hotplug"
	"shelfd/internal/devices/recording"
	"shelfd/internal/httpapi"
	"shelfd/readers"
	"shelfd/web"
)

const (
	// MaxRecording is the longest that one recording may run.
	MaxRecording     = 24 * time.Hour
	defaultRecording = time.Minute
	maxPortBytes     = 1024
)

// PortList is the answer of GET /api/v1/ports.
type PortList struct {
	Ports []hotplug.Port `json:"ports"`
}

// ProbeRequest is the body of POST /api/v1/probe.
type ProbeRequest struct {
	Port string `json:"port"`
}

func (s *Services) serialRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/ports", Role: web.RoleAdmin, Handler: s.listSerialPorts},
		{Method: http.MethodPost, Path: "/api/v1/probe", Role: web.RoleAdmin, Handler: s.probePort},
		{Method: http.MethodGet, Path: "/api/v1/readers/{name}/recording", Role: web.RoleAdmin, Handler: s.streamRecording, Stream: true},
	}
}

func (s *Services) listSerialPorts(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, PortList{s.Hotplug.List()})
}

func (s *Services) probePort(w http.ResponseWriter, r *http.Request) error {
	body, err := httpapi.Read[ProbeRequest](w, r)
	if err != nil {
		return err
	}
	if body.Port == "" || len(body.Port) > maxPortBytes {
		problem := httpapi.Errorf(http.StatusBadRequest, "port must be the path of a serial port, such as /dev/ttyUSB0; GET /api/v1/ports lists them")
		problem.Field = "port"
		return problem
	}
	port, err := s.Hotplug.Probe(r.Context(), body.Port)
	if err != nil {
		return err
	}
	return httpapi.Write(w, port)
}

func (s *Services) streamRecording(w http.ResponseWriter, r *http.Request) error {
	span := defaultRecording
	if text := r.URL.Query().Get("seconds"); text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(seconds > 0 && seconds <= MaxRecording.Seconds()) {
			return httpapi.Errorf(http.StatusBadRequest, "seconds must be a number above 0 and at most %.0f", MaxRecording.Seconds())
		}
		span = time.Duration(seconds * float64(time.Second))
	}
	recorder := recording.NewRecorder()
	stop, err := s.tapReader(r.Context(), httpapi.PathValue(r, "name"), recorder.See)
	if err != nil {
		return err
	}
	defer stop()
	w.Header().Set("Content-Type", "application/x-ndjson")
	if r.Method == http.MethodHead {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), span)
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

// tapReader allows a reader that is in the settings a moment to start.
func (s *Services) tapReader(ctx context.Context, name string, see func(readers.Traffic)) (stop func(), err error) {
	_, declared := settings.Find(s.Settings, config.ReaderList, name)
	for giveUp := time.Now().Add(5 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		stop, err = s.Devices.Manager().Tap(name, see)
		if !errors.Is(err, readers.ErrUnknownReader) {
			return stop, err
		}
		if !declared || time.Now().After(giveUp) || ctx.Err() != nil {
			return nil, httpapi.Errorf(http.StatusNotFound, "no running reader is called %.80q; GET /api/v1/readers lists them", name)
		}
	}
}
