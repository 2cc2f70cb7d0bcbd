package devices

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/config"
	"shelfd/readers"
)

// Catalog turns reader settings into specs, through the profiles that are on disk now.
type Catalog struct {
	dir string
	log *slog.Logger

	mu      sync.Mutex
	set     *profiles.Set
	problem error
	listing string
}

// NewCatalog knows the built-in profiles and those in the config's directory.
func NewCatalog(file config.Config, log *slog.Logger) *Catalog {
	return &Catalog{dir: file.UserProfiles(), log: log}
}

// Profiles returns the usable profiles, and what is wrong with the others. A file just dropped in counts.
func (c *Catalog) Profiles() (*profiles.Set, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if listing := list(c.dir); c.set == nil || listing != c.listing {
		c.listing = listing
		if c.set, c.problem = profiles.Load(c.dir); c.problem != nil {
			c.log.Warn("a profile cannot be used", "cause", c.problem)
		}
	}
	return c.set, c.problem
}

// list changes whenever a file in dir does. Load reports a directory that cannot be read.
func list(dir string) string {
	var listing strings.Builder
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(&listing, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return listing.String()
}

// Check finds the first reader that could not run.
func (c *Catalog) Check(settings config.Config) error {
	known, _ := c.Profiles()
	checker := readers.NewManager(readers.Options{})
	return config.ReaderList.Each(settings, func(reader config.Reader) error {
		spec, err := specOf(known, settings, reader)
		if err != nil {
			return config.Wrong("profile", "%v", err)
		}
		for key, filter := range map[string]string{"topic": reader.Topic, "status_topic": reader.StatusTopic} {
			if err := readers.CheckTopic(filter); err != nil {
				return config.Wrong(key, "%v", err)
			}
		}
		if err := checker.Check([]readers.Spec{spec}); err != nil {
			return config.Wrong(keyAtFault(err), "%v", err)
		}
		return nil
	})
}

// keyAtFault picks the setting that a transport's complaint is about.
func keyAtFault(err error) string {
	_, complaint, _ := strings.Cut(err.Error(), ": ")
	for _, key := range []string{"fingerprint", "region", "power_dbm", "baud", "antennas"} {
		if strings.Contains(complaint, key) {
			return key
		}
	}
	return "url"
}

// Specs returns the readers of checked settings, less any whose profile has since gone.
func (c *Catalog) Specs(settings config.Config) (specs []readers.Spec) {
	known, _ := c.Profiles()
	for _, reader := range settings.Readers {
		if spec, err := specOf(known, settings, reader); err == nil {
			specs = append(specs, spec)
		}
	}
	return specs
}

// Describe is what the detector needs to know of the readers.
func (c *Catalog) Describe(settings config.Config) []events.Reader {
	return readers.Describe(c.Specs(settings))
}

func specOf(known *profiles.Set, settings config.Config, r config.Reader) (readers.Spec, error) {
	profile, err := known.Get(r.Profile)
	if err != nil {
		return readers.Spec{}, err
	}
	if r.Region == "" && (readers.Spec{URL: string(r.URL), ControlURL: string(r.ControlURL)}).Controlled() {
		r.Region = settings.Region
	}
	path := func(name string) string {
		if name == "" {
			return ""
		}
		return settings.Path(name)
	}
	return readers.Spec{
		Name: r.Name, Profile: profile, URL: string(r.URL), ControlURL: string(r.ControlURL),
		Topic: r.Topic, StatusTopic: r.StatusTopic, Webhook: r.Webhook,
		Username: r.Username, Password: string(r.Password), PasswordSHA256: string(r.PasswordSHA256),
		CAFile: path(r.CAFile), CertFile: path(r.CertFile), KeyFile: path(r.KeyFile), Fingerprint: r.Fingerprint,
		Region: r.Region, PowerDBm: r.PowerDBm, Antennas: r.Antennas, Baud: r.Baud, Reports: profiles.Reporting(r.Reports),
	}, nil
}
