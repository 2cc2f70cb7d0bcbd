package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"shelfd/internal/fault"
	"shelfd/web"
)

const (
	// maxIssued is for tokens, and again for screens.
	maxIssued = 500
	// tokenPrefix lets people and secret scanners recognise a token.
	tokenPrefix = "shelfd_"
	idLength    = 12
)

// Issued is a token or a screen, without its secret.
type Issued struct {
	ID string `json:"id"`
	Grant
	Created time.Time `json:"created"`
}

// credential is any random secret that was handed out. A session's Grant holds only its account's name.
type credential struct {
	Issued
	Kind    web.CallerKind `json:"kind"`
	Hash    string         `json:"hash"`
	Expires time.Time      `json:"expires,omitzero"`
}

// newSecret has 130 random bits, too many to guess, so a quick hash is enough for it.
func newSecret() string { return strings.ToLower(rand.Text()) }

func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawStdEncoding.EncodeToString(sum[:])
}

func newCredential(kind web.CallerKind, grant Grant, secret string, now time.Time) credential {
	issued := Issued{newSecret()[:idLength], grant, now.UTC().Truncate(time.Second)}
	return credential{Issued: issued, Kind: kind, Hash: hashSecret(secret)}
}

func (c credential) expired(now time.Time) bool { return !c.Expires.IsZero() && !now.Before(c.Expires) }

func (s *state) credential(hash string, now time.Time) *credential {
	for i := range s.Credentials {
		if c := &s.Credentials[i]; c.Hash == hash && !c.expired(now) {
			return c
		}
	}
	return nil
}

func (s *state) withID(kind web.CallerKind, id string) (*credential, error) {
	for i := range s.Credentials {
		if c := &s.Credentials[i]; c.Kind == kind && c.ID == id {
			return c, nil
		}
	}
	return nil, fault.New(fault.NotFound, "not_found", "no %s has the id %.64q", kind, id).
		WithFix("list them to see their ids")
}

func (s *state) drop(unwanted func(credential) bool) {
	s.Credentials = slices.DeleteFunc(s.Credentials, unwanted)
}

func (s *state) keepNewest(count int, among func(credential) bool) {
	for i := len(s.Credentials) - 1; i >= 0; i-- {
		switch {
		case !among(s.Credentials[i]):
		case count > 0:
			count--
		default:
			s.Credentials = slices.Delete(s.Credentials, i, i+1)
		}
	}
}

func (s *state) list(kind web.CallerKind) []Issued {
	all := []Issued{}
	for _, c := range s.Credentials {
		if c.Kind == kind {
			all = append(all, c.Issued)
		}
	}
	return all
}

func (s *state) issue(fresh credential) error {
	if len(s.list(fresh.Kind)) >= maxIssued {
		return fault.New(fault.Conflict, "too_many", "there are already %d %ss", maxIssued, fresh.Kind).
			WithFix("revoke one first")
	}
	s.Credentials = append(s.Credentials, fresh)
	return nil
}

// List gives the tokens or the screens, oldest first.
func (s *Service) List(kind web.CallerKind) []Issued { return s.state.Load().list(kind) }

// AddToken makes an API token. Its secret cannot be had again.
func (s *Service) AddToken(ctx context.Context, grant Grant) (_ Issued, secret string, err error) {
	if grant, err = grant.checked(); err != nil {
		return Issued{}, "", err
	}
	secret = tokenPrefix + newSecret()
	token := newCredential(web.ByToken, grant, secret, s.now())
	return token.Issued, secret, s.change(ctx, mustStore, func(next *state) error { return next.issue(token) })
}

// Revoke ends a token or a screen at once, open streams included.
func (s *Service) Revoke(ctx context.Context, kind web.CallerKind, id string) error {
	return s.change(ctx, mustStore, func(next *state) error {
		_, err := next.withID(kind, id)
		next.drop(func(c credential) bool { return c.ID == id })
		return err
	})
}
