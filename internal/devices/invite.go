package devices

import (
	"context"
	"math"
	"time"

	"shelfd/internal/httpapi"
)

const inviteFor = 5 * time.Minute

type invitation struct {
	Needed      bool `json:"needed" doc:"The built-in broker listens on the network, so it turns new devices away"`
	SecondsLeft int  `json:"seconds_left" doc:"How much longer it lets them in"`
}

func (s *Service) invitation() invitation {
	at := s.BrokerAddress()
	return invitation{
		Needed:      at != nil && !at.IP.IsLoopback(),
		SecondsLeft: int(math.Ceil(s.manager.Invited().Seconds())),
	}
}

func (s *Service) invite(context.Context, httpapi.None) (invitation, error) {
	s.manager.Invite(inviteFor)
	s.log.Info("the built-in broker lets new devices in", "for", inviteFor)
	return s.invitation(), nil
}

func (s *Service) endInvitation(context.Context, httpapi.None) error {
	s.manager.Invite(0)
	return nil
}
