package devices

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/plumbing/wait"
	"shelfd/readers"
)

const (
	adoptEvery = time.Second
	// maxAdopted stops a flood of invented topics from filling the settings.
	maxAdopted = 64
)

// Add stores a new reader. One that comes to us and has no password is given
// one, which is returned this once: only its digest is kept.
func (s *Service) Add(ctx context.Context, reader config.Reader) (password string, err error) {
	s.adding.Lock()
	defer s.adding.Unlock()
	if s.has(reader.Name) {
		return "", config.Wrong("name", "a reader is already called %q", reader.Name).
			WithFix("choose another name").WithReason("reader_name_taken", reader.Name)
	}
	if reader.URL == "" && reader.Password == "" && reader.PasswordSHA256 == "" {
		password, reader.PasswordSHA256 = newPassword()
	}
	return password, settings.Put(ctx, s.settings, config.ReaderList, reader)
}

// RenewPassword gives a reader a new password, and hangs up on any device that used the old one.
func (s *Service) RenewPassword(ctx context.Context, name string) (reader config.Reader, password string, err error) {
	reader, found := settings.Find(s.settings, config.ReaderList, name)
	if !found {
		return reader, "", fmt.Errorf("reader %s: %w", name, settings.ErrNotFound)
	}
	if reader.URL != "" {
		return reader, "", config.Wrong("url", "shelfd connects to this reader, so it has no password here").
			WithFix("change the one in its settings")
	}
	reader.Password = ""
	password, reader.PasswordSHA256 = newPassword()
	return reader, password, settings.Replace(ctx, s.settings, config.ReaderList, reader)
}

// newPassword has 130 random bits, so a plain digest is enough, and only letters and digits, which every device takes.
func newPassword() (password string, digest config.Secret) {
	password = rand.Text()
	sum := sha256.Sum256([]byte(password))
	return password, config.Secret(hex.EncodeToString(sum[:]))
}

// Unclaimed lists the built-in broker's topics that no reader takes, each with a name that is free.
func (s *Service) Unclaimed() []readers.Unclaimed {
	known, _ := s.Known()
	list := s.manager.Unclaimed(known)
	for i := range list {
		list[i].Name = s.FreeName(list[i].Name)
	}
	return list
}

// FreeName gives the wanted name, with a number if a reader already has it.
func (s *Service) FreeName(wanted string) string {
	name := wanted
	for number := 2; s.has(name); number++ {
		name = fmt.Sprint(wanted, "-", number)
	}
	return name
}

func (s *Service) has(name string) bool {
	_, found := settings.Find(s.settings, config.ReaderList, name)
	return found
}

// adoptTopics makes a reader of each unclaimed topic that a profile fits, until ctx ends.
func (s *Service) adoptTopics(ctx context.Context) {
	refused := map[string]bool{}
	for adopted := 0; adopted+len(refused) < maxAdopted; {
		list := s.Unclaimed()
		at := slices.IndexFunc(list, func(u readers.Unclaimed) bool { return u.Adoptable && u.Profile != "" && !refused[u.Topic] })
		if at < 0 {
			if !wait.For(ctx, adoptEvery) {
				return
			}
			continue
		}
		// One at a time: the new reader may claim other topics on the list.
		found := list[at]
		reader := config.Reader{Name: found.Name, Profile: found.Profile, Topic: found.Filter, StatusTopic: found.StatusTopic}
		if _, err := s.Add(ctx, reader); err != nil {
			refused[found.Topic] = true
			s.log.Warn("could not adopt a topic", "topic", found.Topic, "cause", err)
			continue
		}
		adopted++
		s.log.Info("adopted a reader", "reader", found.Name, "profile", found.Profile, "topic", found.Filter)
	}
	s.log.Warn("auto_probe adopts no more topics until a restart", "limit", maxAdopted)
}
