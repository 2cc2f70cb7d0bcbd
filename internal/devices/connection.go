package devices

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/readers"
)

// connectionDetails is what the installer must enter on a device.
type connectionDetails struct {
	Name     string        `json:"name"`
	Address  string        `json:"address,omitempty" doc:"The built-in broker's or the webhook's"`
	Topic    string        `json:"topic,omitempty"`
	Username string        `json:"username,omitempty"`
	Password string        `json:"password,omitempty" doc:"Shown this once"`
	Setup    []string      `json:"setup"`
	Warnings []fault.Error `json:"warnings"`
	ESPHome  []esphomeFile `json:"esphome,omitempty" doc:"A whole ESPHome file for each kind of sensor, while the password is known"`
}

type addInput struct {
	httpapi.HTTP
	Guest string `query:"guest" doc:"A topic of an invited device. The reader takes that device's user name and password, if they are a secret"`
	Body  config.Reader
}

func (s *Service) addReader(ctx context.Context, in addInput) (connectionDetails, error) {
	username, digest := s.manager.GuestSignIn(in.Guest)
	if r := &in.Body; digest != "" && r.URL == "" && !r.Webhook && r.Password == "" && r.PasswordSHA256 == "" {
		r.Username = username
		r.PasswordSHA256 = config.Secret(digest)
	}
	password, err := s.Add(ctx, in.Body)
	if err != nil {
		return connectionDetails{}, err
	}
	return s.connectionDetails(in.Request, in.Body, password), nil
}

type renewInput struct {
	httpapi.HTTP
	Name string `path:"name"`
}

func (s *Service) renewPassword(ctx context.Context, in renewInput) (connectionDetails, error) {
	reader, password, err := s.RenewPassword(ctx, in.Name)
	if err != nil {
		return connectionDetails{}, err
	}
	return s.connectionDetails(in.Request, reader, password), nil
}

func (s *Service) connectionDetails(r *http.Request, reader config.Reader, password string) connectionDetails {
	details := connectionDetails{Name: reader.Name, Password: password, Setup: []string{}, Warnings: []fault.Error{}}
	known, _ := s.Known()
	profile, err := known.Get(reader.Profile)
	if err == nil {
		details.Setup = append(details.Setup, profile.Setup...)
	}
	if reader.URL != "" {
		return details
	}
	details.Username = cmp.Or(reader.Username, reader.Name)
	if !reader.Webhook {
		details.Topic = readers.Topics(readers.Spec{Name: reader.Name, Profile: profile, Topic: reader.Topic})[0]
		details.Address, details.Warnings = s.brokerURL(r)
		details.ESPHome = esphomeFiles(reader.Profile, details)
		return details
	}
	address := url.URL{Scheme: "http", Host: r.Host, Path: "/api/v1/readers/" + reader.Name + "/webhook"}
	if r.TLS != nil {
		address.Scheme = "https"
	}
	details.Address = address.String()
	return details
}

// brokerURL uses the host by which the installer reached us, where the broker listens on all.
func (s *Service) brokerURL(r *http.Request) (string, []fault.Error) {
	const fix = `Set listen = ":1883" under [broker] in the config file, and restart shelfd.`
	at := s.BrokerAddress()
	if at == nil {
		return "", []fault.Error{{Code: "broker_off", Message: "The built-in broker is not running.", Fix: fix}}
	}
	warnings := []fault.Error{}
	host, port, _ := net.SplitHostPort(at.String())
	if at.IP.IsUnspecified() {
		host = (&url.URL{Host: r.Host}).Hostname()
		if host == "localhost" || net.ParseIP(host).IsLoopback() {
			warnings = []fault.Error{{
				Code: "address_local", Message: "The host shown works only on this box itself.",
				Fix: "On the device, enter the box's address on the shop's network in its place.",
			}}
		}
	} else if at.IP.IsLoopback() {
		warnings = []fault.Error{{Code: "broker_local", Message: "The built-in broker takes connections only from this box.", Fix: fix}}
	}
	scheme := "mqtt://"
	if s.settings.File().Broker.CertFile != "" {
		scheme = "mqtts://"
	}
	return scheme + net.JoinHostPort(host, port), warnings
}
