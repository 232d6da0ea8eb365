/* The colours of topics and other series, on the page and in the figures. */
#ifndef EMO_REPORT_PALETTE_H
#define EMO_REPORT_PALETTE_H

/* From Paul Tol's and Okabe and Ito's sets for colour-blind readers. No one can tell this many
 * apart, and further topics repeat them, so a topic's number always goes with its colour. */
static const int PALETTE[] = {0x332288, 0xcc6677, 0x117733, 0xe69f00, 0x0072b2,
                              0x882255, 0x44aa99, 0x999933, 0xaa4499, 0x56b4e9,
                              0xd55e00, 0x222222, 0xddcc77, 0xffaabb, 0x663333};

#endif
