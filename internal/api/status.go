package api

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"shelfd/internal/httpapi"
	"shelfd/internal/version"
	"shelfd/web"
)

// Warning is trouble that concerns the whole appliance.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}

// CannotStore is the code of the warning that nothing is being recorded.
const CannotStore = "cannot_store"

type status struct {
	Site     string    `json:"site"`
	Name     string    `json:"name"`
	Version  string    `json:"version"`
	TimeZone string    `json:"time_zone"`
	Currency string    `json:"currency"`
	Demo     bool      `json:"demo"`
	Warnings []Warning `json:"warnings"`
}

func (s *Services) statusRoutes() []web.Route {
	metrics := promhttp.HandlerFor(s.Metrics, promhttp.HandlerOpts{DisableCompression: true})
	return []web.Route{
		{Method: http.MethodGet, Path: "/healthz", Role: web.RolePublic, Handler: sayOK},
		{Method: http.MethodGet, Path: "/readyz", Role: web.RolePublic, Handler: s.getReady},
		{Method: http.MethodGet, Path: "/api/v1/status", Role: web.RoleDisplay, Handler: s.getStatus},
		{Method: http.MethodGet, Path: "/metrics", Role: web.RoleStaff, Handler: func(w http.ResponseWriter, r *http.Request) error {
			metrics.ServeHTTP(w, r)
			return nil
		}},
	}
}

func sayOK(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte("ok\n")) // the client has gone
	return nil
}

func (s *Services) getReady(w http.ResponseWriter, r *http.Request) error {
	if s.Pipeline.Health().Fault != nil || s.Store.Damage() != nil {
		return httpapi.Errorf(http.StatusServiceUnavailable, "events cannot be stored; the dashboard and shelfd doctor say why")
	}
	return sayOK(w, r)
}

func (s *Services) getStatus(w http.ResponseWriter, r *http.Request) error {
	c, warnings := s.Settings.Current(), []Warning{}
	if web.CallerOf(r).Role >= web.RoleStaff { // they name hosts and paths, which a shopper's screen has no use for
		warnings = s.warnings()
	}
	return httpapi.Write(w, status{
		Site: c.Site, Name: cmp.Or(c.Name, c.Site), Version: version.String(),
		TimeZone: c.TimeZone, Currency: c.Currency, Demo: s.Demo, Warnings: warnings,
	})
}

func (s *Services) warnings() []Warning {
	all := []Warning{}
	if damage := s.Store.Damage(); damage != nil {
		all = append(all, Warning{"archive_damaged", "Nothing is being recorded, because the archive is damaged.", damage.Error()})
	} else if health := s.Pipeline.Health(); health.Fault != nil {
		all = append(all, Warning{
			CannotStore, fmt.Sprintf("Nothing is being recorded: %v.", health.Fault),
			"Free some space on the box's disk, or run shelfd doctor. Recording resumes by itself.",
		})
	} else if health.Slowed {
		all = append(all, Warning{
			"input_slowed", "The shelves change faster than this box can record, so screens lag.",
			"Use a faster disk, or fewer readers on this box. shelfd bench shows its limit.",
		})
	}
	all = append(all, s.upkeepWarnings()...)
	for _, clash := range s.Settings.SetAside() {
		all = append(all, Warning{
			"setting_set_aside", fmt.Sprintf("The %s %s is switched off (%v).", clash.Table, clash.Name, clash.Problem),
			"Add it again under the same name, or change the config file.",
		})
	}
	for _, ask := range s.Warnings {
		all = append(all, ask()...)
	}
	return all
}
