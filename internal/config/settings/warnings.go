package settings

import (
	"context"
	"fmt"

	"shelfd/internal/fault"
)

// Warnings names the browser's entries that no longer fit the config file.
func (s *Settings) Warnings(context.Context) []fault.Error {
	var all []fault.Error
	for _, clash := range s.SetAside() {
		all = append(all, fault.Error{
			Code:    "setting_set_aside",
			Message: fmt.Sprintf("The %s %s is switched off (%v).", clash.Table, clash.Name, clash.Problem),
			Fix:     "Add it again under the same name, or change the config file.",
		})
	}
	return all
}
