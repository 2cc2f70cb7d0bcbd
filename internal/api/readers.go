package api

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/config"
	"shelfd/internal/devices"
	"shelfd/internal/httpapi"
	"shelfd/readers"
	"shelfd/web"
)

const readersPath = "/api/v1/readers"

func (s *Services) readerRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: readersPath, Role: web.RoleStaff, Handler: s.getReaders},
		{Method: http.MethodPost, Path: readersPath, Role: web.RoleAdmin, Handler: s.addReader},
		{Method: http.MethodGet, Path: readersPath + "/{name}/live", Role: web.RoleStaff, Handler: s.getLiveReads},
		{Method: http.MethodPost, Path: readersPath + "/{name}/password", Role: web.RoleAdmin, Handler: s.renewReaderPassword},
		{Method: http.MethodPost, Path: readersPath + "/{name}/webhook", Role: web.RolePublic, Handler: s.takeWebhook},
		{Method: http.MethodGet, Path: "/api/v1/profiles", Role: web.RoleAdmin, Handler: s.getProfiles},
		{Method: http.MethodGet, Path: "/api/v1/topics", Role: web.RoleAdmin, Handler: s.getUnclaimedTopics},
	}
}

func (s *Services) getReaders(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, struct {
		Readers []devices.Reader `json:"readers"`
	}{s.Devices.List()})
}

func (s *Services) getLiveReads(w http.ResponseWriter, r *http.Request) error {
	name := httpapi.PathValue(r, "name")
	sightings, err := s.Devices.Manager().Watch(name)
	if err != nil {
		return httpapi.Errorf(http.StatusNotFound, "no running reader is called %q; see %s", name, readersPath)
	}
	return httpapi.Write(w, struct {
		Sightings []readers.Sighting `json:"sightings"`
	}{sightings})
}

func (s *Services) getUnclaimedTopics(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, struct {
		Topics  []readers.Unclaimed     `json:"topics"`
		Refused []readers.RefusedSignIn `json:"refused_sign_ins"`
	}{s.Devices.Unclaimed(), s.Devices.Manager().RefusedSignIns()})
}

type profileView struct {
	Name    string             `json:"name"`
	Title   string             `json:"title"`
	Link    profiles.Link      `json:"link"`
	Reports profiles.Reporting `json:"reports"`
	Setup   []string           `json:"setup"`
	BuiltIn bool               `json:"built_in"`
}

func (s *Services) getProfiles(w http.ResponseWriter, _ *http.Request) error {
	answer := struct {
		Profiles []profileView `json:"profiles"`
		Problems []string      `json:"problems"`
	}{Problems: []string{}}
	known, problem := s.Devices.Profiles()
	for _, p := range known.All() {
		answer.Profiles = append(answer.Profiles, profileView{p.Name, p.Title, p.Link, p.Reports, append([]string{}, p.Setup...), p.BuiltIn})
	}
	if problem != nil {
		answer.Problems = strings.Split(problem.Error(), "\n")
	}
	return httpapi.Write(w, answer)
}

// readerHookUp is what the installer must enter on the device.
type readerHookUp struct {
	Name string `json:"name"`
	// Address is the built-in broker's or the webhook's.
	Address  string `json:"address,omitempty"`
	Topic    string `json:"topic,omitempty"`
	Username string `json:"username,omitempty"`
	// Password is given only when it has just been made.
	Password string    `json:"password,omitempty"`
	Setup    []string  `json:"setup"`
	Warnings []Warning `json:"warnings"`
}

func (s *Services) addReader(w http.ResponseWriter, r *http.Request) error {
	reader, err := httpapi.Read[config.Reader](w, r)
	if err != nil {
		return err
	}
	password, err := s.Devices.Add(r.Context(), reader)
	if err != nil {
		return err
	}
	return httpapi.WriteStatus(w, http.StatusCreated, s.hookUp(r, reader, password))
}

func (s *Services) renewReaderPassword(w http.ResponseWriter, r *http.Request) error {
	reader, password, err := s.Devices.RenewPassword(r.Context(), httpapi.PathValue(r, "name"))
	if err != nil {
		return err
	}
	return httpapi.Write(w, s.hookUp(r, reader, password))
}

func (s *Services) hookUp(r *http.Request, reader config.Reader, password string) readerHookUp {
	answer := readerHookUp{Name: reader.Name, Password: password, Setup: []string{}, Warnings: []Warning{}}
	known, _ := s.Devices.Profiles()
	if profile, err := known.Get(reader.Profile); err == nil {
		answer.Setup = append(answer.Setup, profile.Setup...)
	}
	if reader.URL != "" {
		return answer
	}
	answer.Username = cmp.Or(reader.Username, reader.Name)
	if !reader.Webhook {
		answer.Topic = readers.Topics(readers.Spec{Name: reader.Name, Topic: reader.Topic})[0]
		answer.Address, answer.Warnings = s.brokerAddress(r)
		return answer
	}
	address := url.URL{Scheme: "http", Host: r.Host, Path: readersPath + "/" + reader.Name + "/webhook"}
	if r.TLS != nil {
		address.Scheme = "https"
	}
	answer.Address = address.String()
	return answer
}

// brokerAddress uses the host by which the installer reached us, where the broker listens on all.
func (s *Services) brokerAddress(r *http.Request) (string, []Warning) {
	const mend = `Set listen = ":1883" under [broker] in the config file, and restart shelfd.`
	at, warnings := s.Devices.BrokerAddress(), []Warning{}
	if at == nil {
		return "", []Warning{{"broker_off", "The built-in broker is not running.", mend}}
	}
	host, port, _ := net.SplitHostPort(at.String())
	if at.IP.IsUnspecified() {
		host = (&url.URL{Host: r.Host}).Hostname()
	} else if at.IP.IsLoopback() {
		warnings = append(warnings, Warning{"broker_local", "The built-in broker takes connections only from this box.", mend})
	}
	scheme := "mqtt://"
	if s.Settings.File().Broker.CertFile != "" {
		scheme = "mqtts://"
	}
	return scheme + net.JoinHostPort(host, port), warnings
}

// takeWebhook takes the reader's password in whichever way its firmware can send one.
func (s *Services) takeWebhook(w http.ResponseWriter, r *http.Request) error {
	_, basic, _ := r.BasicAuth()
	bearer, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !isBearer {
		bearer = ""
	}
	password := cmp.Or(basic, bearer, r.URL.Query().Get("token"))
	switch err := s.Devices.Manager().Post(r.Context(), httpapi.PathValue(r, "name"), password, r.RemoteAddr, r.Body); {
	case errors.Is(err, readers.ErrCredential):
		w.Header().Set("WWW-Authenticate", `Basic realm="shelfd reader"`)
		return httpapi.Errorf(http.StatusUnauthorized, "%v; send the reader's own password as Basic or Bearer authorization, or as ?token=", err)
	case errors.Is(err, readers.ErrTooLarge):
		return httpapi.Errorf(http.StatusRequestEntityTooLarge, "%v", err)
	case err != nil:
		return httpapi.Errorf(http.StatusServiceUnavailable, "%v", err)
	}
	return nil // 200, because some firmware takes no other status for success
}

// BrokerWarnings tells of a built-in broker that cannot listen.
func (s *Services) BrokerWarnings() []Warning {
	if !s.Devices.BrokerPortTaken() {
		return nil
	}
	return []Warning{{
		"broker_port_taken", "Another program has the MQTT port, so shelfd's own broker is off.",
		`Stop that program, or set listen under [broker] in the config file to another port, or to "" if no reader needs it.`,
	}}
}
