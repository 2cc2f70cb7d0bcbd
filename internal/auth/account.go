package auth

import (
	"cmp"
	"context"
	"slices"

	"shelfd/internal/fault"
	"shelfd/web"
)

const maxAccounts = 200

type account struct {
	Grant
	PasswordHash string `json:"password_hash"`
}

// Account is a person's account as an administrator writes it.
type Account struct {
	Grant
	// Password is left empty to keep the present one.
	Password string `json:"password"`
}

func (s *state) account(name string) *account {
	name = folded(name)
	for i := range s.Accounts {
		if folded(s.Accounts[i].Name) == name {
			return &s.Accounts[i]
		}
	}
	return nil
}

// administrator is the name of the oldest administrator, or empty.
func (s *state) administrator() string {
	for _, a := range s.Accounts {
		if a.Role == web.RoleAdmin {
			return a.Name
		}
	}
	return ""
}

func (s *state) addAccount(fresh account) error {
	if s.account(fresh.Name) != nil {
		return fault.New(fault.Conflict, "name_taken", "someone is already called %q", fresh.Name).
			WithFix("choose another name").WithField("name")
	}
	if len(s.Accounts) >= maxAccounts {
		return fault.New(fault.Conflict, "too_many", "there are already %d accounts", maxAccounts).
			WithFix("remove one first")
	}
	s.Accounts = append(s.Accounts, fresh)
	return nil
}

// signOut ends a person's sessions, except the one with the id keep.
func (s *state) signOut(name, keep string) {
	s.drop(func(c credential) bool { return c.Kind == web.BySession && c.Name == name && c.ID != keep })
}

// Accounts lists the people, oldest first.
func (s *Service) Accounts() []Grant {
	grants := []Grant{}
	for _, a := range s.state.Load().Accounts {
		grants = append(grants, a.Grant)
	}
	return grants
}

func (s *Service) hashed(given Account) (fresh account, err error) {
	fresh.Grant, err = given.checkedForPerson()
	if err != nil {
		return fresh, err
	}
	fresh.PasswordHash, err = s.passwords.hash(given.Password)
	return fresh, err
}

// AddAccount adds a person.
func (s *Service) AddAccount(ctx context.Context, given Account) (Grant, error) {
	fresh, err := s.hashed(given)
	if err != nil {
		return Grant{}, err
	}
	return fresh.Grant, s.change(ctx, mustStore, func(next *state) error { return next.addAccount(fresh) })
}

// EditAccount changes a person's role, shelves or password. A new password ends
// their sessions, except the one with the id keep.
func (s *Service) EditAccount(ctx context.Context, given Account, keep string) error {
	grant, err := given.checkedForPerson()
	var hash string
	if err == nil && given.Password != "" {
		hash, err = s.passwords.hash(given.Password)
	}
	if err != nil {
		return err
	}
	return s.changeAccount(ctx, grant.Name, func(next *state, person *account) {
		person.Role = grant.Role
		person.Shelves = grant.Shelves
		if hash != "" {
			person.PasswordHash = hash
			next.signOut(person.Name, keep)
		}
	})
}

// RemoveAccount removes a person and ends their sessions.
func (s *Service) RemoveAccount(ctx context.Context, name string) error {
	return s.changeAccount(ctx, name, func(next *state, person *account) {
		name := person.Name
		next.signOut(name, "")
		next.Accounts = slices.DeleteFunc(next.Accounts, func(a account) bool { return a.Name == name })
	})
}

func (s *Service) changeAccount(ctx context.Context, name string, edit func(*state, *account)) error {
	return s.change(ctx, mustStore, func(next *state) error {
		person := next.account(name)
		if person == nil {
			return fault.New(fault.NotFound, "not_found", "nobody is called %.64q", name).
				WithFix("list the accounts to see their names")
		}
		wasAdministrator := person.Role == web.RoleAdmin
		edit(next, person)
		if wasAdministrator && next.administrator() == "" {
			return fault.New(fault.Conflict, "last_administrator", "this is the only administrator").
				WithFix("make someone else an administrator first")
		}
		return nil
	})
}

// Reset makes name an administrator with this password, whatever stood before, and ends
// their sessions. An empty name means the oldest administrator. It returns the name.
func (s *Service) Reset(ctx context.Context, name, password string) (string, error) {
	name = cmp.Or(name, s.state.Load().administrator(), "admin")
	fresh, err := s.hashed(Account{Grant{Name: name, Role: web.RoleAdmin}, password})
	if err != nil {
		return "", err
	}
	s.passwords.forgiveAll()
	err = s.change(ctx, mustStore, func(next *state) error {
		person := next.account(name)
		if person == nil {
			return next.addAccount(fresh)
		}
		fresh.Name = person.Name
		*person = fresh
		next.signOut(fresh.Name, "")
		return nil
	})
	return fresh.Name, err
}
