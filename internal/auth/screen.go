package auth

import (
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"shelfd/internal/fault"
	"shelfd/web"
)

const (
	// pairingLife is how long a code outlasts its screen's last request.
	pairingLife          = 2 * time.Minute
	maxPairings          = 200
	maxPairingsByAddress = 20

	ownScreenID   = "own"
	ownScreenName = "Built-in screen"
)

// Pairing is a screen that waits for approval. It shows Code, and keeps Secret, which opens nothing until then.
type Pairing struct {
	Code, Secret string

	address string
	seen    time.Time
}

type pairings struct {
	sync.Mutex
	waiting []Pairing
}

func (p *pairings) expire(now time.Time) {
	p.waiting = slices.DeleteFunc(p.waiting, func(w Pairing) bool { return now.Sub(w.seen) > pairingLife })
}

func (p *pairings) withCode(code string) int {
	return slices.IndexFunc(p.waiting, func(w Pairing) bool { return w.Code == code })
}

func (p *pairings) full(address string) bool {
	fromThere := 0
	for _, w := range p.waiting {
		if w.address == address {
			fromThere++
		}
	}
	return len(p.waiting) >= maxPairings || fromThere >= maxPairingsByAddress
}

func (p *pairings) newCode() string {
	for {
		number, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // the system's source never fails
		if code := fmt.Sprintf("%06d", number); p.withCode(code) < 0 {
			return code
		}
	}
}

// AskToPair returns the pairing that the secret belongs to, or else a new one.
// It has no code if the secret is already a screen's.
func (s *Service) AskToPair(secret, address string) (Pairing, error) {
	p := &s.pairings
	now := s.now()
	p.Lock()
	defer p.Unlock()
	if caller, _ := s.Identify(secret); caller.Kind == web.ByScreen {
		return Pairing{Secret: secret}, nil
	}
	p.expire(now)
	hash := hashSecret(secret) // compared as hashes, so that timing tells nothing
	if i := slices.IndexFunc(p.waiting, func(w Pairing) bool { return hashSecret(w.Secret) == hash }); i >= 0 {
		p.waiting[i].seen = now
		return p.waiting[i], nil
	}
	if p.full(address) {
		return Pairing{}, tooManyTries(pairingLife)
	}
	fresh := Pairing{p.newCode(), newSecret(), address, now}
	p.waiting = append(p.waiting, fresh)
	return fresh, nil
}

// Screen is what an administrator says of a screen.
type Screen struct {
	Name    string   `json:"name"`
	Shelves []string `json:"shelves"`
}

func (s Screen) grant() (Grant, error) { return Grant{s.Name, web.RoleDisplay, s.Shelves}.checked() }

// Pair approves the screen that shows this code.
func (s *Service) Pair(ctx context.Context, code string, screen Screen) (Issued, error) {
	grant, err := screen.grant()
	if err != nil {
		return Issued{}, err
	}
	p := &s.pairings
	p.Lock()
	defer p.Unlock()
	p.expire(s.now())
	digits := strings.FieldsFunc(folded(code), func(r rune) bool { return !unicode.IsDigit(r) })
	i := p.withCode(strings.Join(digits, ""))
	if i < 0 {
		return Issued{}, fault.New(fault.NotFound, "unknown_code", "no screen shows that code").
			WithFix("open /kiosk on the screen and type the six digits that it shows").WithField("code")
	}
	paired := newCredential(web.ByScreen, grant, p.waiting[i].Secret, s.now())
	if err := s.change(ctx, mustStore, func(next *state) error { return next.issue(paired) }); err != nil {
		return Issued{}, err
	}
	p.waiting = slices.Delete(p.waiting, i, i+1)
	return paired.Issued, nil
}

// EditScreen renames a screen or changes its shelves.
func (s *Service) EditScreen(ctx context.Context, id string, screen Screen) error {
	grant, err := screen.grant()
	if err != nil {
		return err
	}
	return s.change(ctx, mustStore, func(next *state) error {
		found, err := next.withID(web.ByScreen, id)
		if err == nil {
			found.Grant = grant
		}
		return err
	})
}

// PairOwnScreen gives the box's own screen a new secret, and ends its last one.
// The screen keeps its name, and its shelves unless some are given.
func (s *Service) PairOwnScreen(ctx context.Context, shelves []string) (secret string, err error) {
	grant, err := Screen{ownScreenName, shelves}.grant()
	if err != nil {
		return "", err
	}
	secret = newSecret()
	fresh := newCredential(web.ByScreen, grant, secret, s.now())
	fresh.ID = ownScreenID
	return secret, s.change(ctx, mayForget, func(next *state) error {
		own, missing := next.withID(web.ByScreen, ownScreenID)
		if missing != nil {
			return next.issue(fresh)
		}
		own.Hash = fresh.Hash
		if len(shelves) > 0 {
			own.Shelves = shelves
		}
		return nil
	})
}
