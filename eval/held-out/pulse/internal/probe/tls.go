package probe

import (
	"crypto/tls"
	"fmt"
	"time"
)

const noticeDays = 21

// certificateWarning looks at the whole chain, as an intermediate may expire first.
func certificateWarning(state *tls.ConnectionState, now time.Time) string {
	if state == nil {
		return ""
	}
	for _, certificate := range state.PeerCertificates {
		if days := int(certificate.NotAfter.Sub(now).Hours() / 24); days < noticeDays {
			return fmt.Sprintf("%s expires in %d days", certificate.Subject.CommonName, days)
		}
	}
	return ""
}
