// Firmware with "pre-boot DMA protection" leaves its IOMMUs on, and then no disk or keyboard reaches memory.
#pragma once

// Turns them off, so that devices use physical addresses. Needs ACPI.
void iommu_turn_off(void);
