// Package auth knows who may use the appliance: people with passwords, their
// sessions, API tokens and paired screens. It stores only hashes of their secrets.
package auth

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/internal/httpapi"
	"shelfd/store"
	"shelfd/web"
)

const settingKey = "access"

// Options adjusts Open.
type Options struct {
	// Token, if not empty, is an administrator's token that is not stored.
	Token string
	Now   func() time.Time
	// Demo means that sign-in is off, so nothing needs setting up or pairing.
	Demo bool
	// Ports are where the links that the service makes lead.
	Ports *httpapi.Ports
	// HashCost is bcrypt's cost. Zero means the default.
	HashCost int
}

// state is all that is stored. It is small, so each change copies and stores
// the whole of it, and requests are answered from memory without a lock.
type state struct {
	Accounts    []account    `json:"accounts"`
	Credentials []credential `json:"credentials"`

	// replaced is closed when a newer state takes over.
	replaced chan struct{}
}

// Service is safe for concurrent use.
type Service struct {
	store     *store.Store
	now       func() time.Time
	demo      bool
	ports     *httpapi.Ports
	tokenHash string
	passwords *passwords
	pairings  pairings
	setupCode atomic.Pointer[string]

	changing sync.Mutex
	state    atomic.Pointer[state]
}

// Open loads the accounts and credentials.
func Open(ctx context.Context, archive *store.Store, options Options) (*Service, error) {
	s := &Service{
		store: archive, now: options.Now, demo: options.Demo, ports: options.Ports,
		passwords: newPasswords(options.HashCost),
	}
	if options.Token != "" {
		s.tokenHash = hashSecret(options.Token)
	}
	stored := &state{replaced: make(chan struct{})}
	text, err := archive.Setting(ctx, settingKey)
	if err == nil && text != "" {
		err = json.Unmarshal([]byte(text), stored)
	}
	if err != nil {
		return nil, fmt.Errorf("read the accounts: %w", err)
	}
	s.state.Store(stored)
	return s, nil
}

// Identify says whose secret this is.
func (s *Service) Identify(secret string) (web.Caller, bool) {
	hash := hashSecret(secret)
	if subtle.ConstantTimeCompare([]byte(hash), []byte(s.tokenHash)) == 1 {
		return web.Caller{Kind: web.ByToken, Name: "SHELFD_TOKEN", Role: web.RoleAdmin}, true
	}
	now := s.state.Load()
	found := now.credential(hash, s.now())
	if found == nil || found.Kind == setupKind {
		return web.Caller{}, false
	}
	grant := found.Grant
	if found.Kind == web.BySession {
		owner := now.account(found.Name)
		if owner == nil {
			return web.Caller{}, false
		}
		grant = owner.Grant
	}
	return web.Caller{Kind: found.Kind, ID: found.ID, Name: grant.Name, Role: grant.Role, Shelves: grant.Shelves}, true
}

// Changed is closed when anyone's access next changes.
func (s *Service) Changed() <-chan struct{} { return s.state.Load().replaced }

// durability says what a change does when it cannot be stored.
type durability bool

const (
	mustStore durability = true
	// mayForget lets a change act until the next restart, so that people can sign in to a box whose disk is full.
	mayForget durability = false
)

func (s *Service) change(ctx context.Context, need durability, edit func(*state) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	old := s.state.Load()
	next := &state{slices.Clone(old.Accounts), slices.Clone(old.Credentials), make(chan struct{})}
	if err := edit(next); err != nil {
		return err
	}
	text, err := json.Marshal(next)
	if err == nil {
		// A caller who hangs up must not leave memory and disk apart.
		err = s.store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.SetSetting(settingKey, string(text)) })
	}
	if err != nil && need == mustStore {
		return fmt.Errorf("store the change: %w", err)
	}
	s.state.Store(next)
	close(old.replaced)
	return nil
}
