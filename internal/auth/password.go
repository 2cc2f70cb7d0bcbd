package auth

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"sync"
	"time"
	"unicode/utf8"

	"shelfd/internal/fault"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"
)

const (
	minPasswordLength = 10
	maxPasswordLength = 256
	// bcrypt needs 4 KiB, where Argon2 would take a third of the appliance's memory.
	defaultHashCost = 11
	// maxWaiting bounds the sign-ins that wait for their turn at the hash.
	maxWaiting = 16
)

// passwords hashes one password at a time, which leaves the other cores to the shelves.
type passwords struct {
	cost    int
	waiting chan struct{}

	turn      sync.Mutex
	byAddress *throttle
	byName    *throttle
}

func newPasswords(cost int) *passwords {
	return &passwords{
		cost: cmp.Or(cost, defaultHashCost), waiting: make(chan struct{}, maxWaiting),
		// A name recovers faster than one address can fail, so one guesser cannot lock its owner out.
		byAddress: newThrottle(5, 30*time.Second), byName: newThrottle(20, 15*time.Second),
	}
}

// digest fits a password of any length into bcrypt's 72 bytes.
func digest(password string) []byte {
	sum := sha256.Sum256(norm.NFKC.Bytes([]byte(password)))
	return base64.RawStdEncoding.AppendEncode(nil, sum[:])
}

func (p *passwords) hash(password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < minPasswordLength || length > maxPasswordLength {
		return "", invalid("password", "bad_password", "the password will not do").
			WithFix("use %d to %d characters, such as a few words", minPasswordLength, maxPasswordLength)
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	hash, err := bcrypt.GenerateFromPassword(digest(password), p.cost)
	return string(hash), err
}

// Attempt is a try at a password.
type Attempt struct {
	Name     string `json:"name"`
	Password string `json:"password"`
	// Address is where the try comes from.
	Address string `json:"-"`
}

// verify checks an attempt against a hash, which is empty for an unknown name.
func (p *passwords) verify(now time.Time, attempt Attempt, hash string) error {
	select {
	case p.waiting <- struct{}{}:
		defer func() { <-p.waiting }()
	default:
		return tooManyTries(time.Second)
	}
	name := hashSecret(folded(attempt.Name))
	p.turn.Lock()
	defer p.turn.Unlock()
	if wait := max(p.byAddress.wait(now, attempt.Address), p.byName.wait(now, name)); wait > 0 {
		return tooManyTries(wait)
	}
	if hash == "" {
		// Take as long as for a real name, so that timing does not tell who has an account.
		_, _ = bcrypt.GenerateFromPassword(nil, p.cost)
	} else if bcrypt.CompareHashAndPassword([]byte(hash), digest(attempt.Password)) == nil {
		return nil
	}
	p.byAddress.fail(now, attempt.Address)
	p.byName.fail(now, name)
	return fault.New(fault.Unauthenticated, "wrong_password", "the name or password is wrong").
		WithFix("try again, or ask an administrator for a new password")
}

func (p *passwords) forgiveAll() {
	p.turn.Lock()
	defer p.turn.Unlock()
	clear(p.byAddress.limiters)
	clear(p.byName.limiters)
}
