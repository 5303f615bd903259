// A page of a file that Linux has mapped is lost once the file no longer reaches it. The access cannot be
// abandoned, so the page is set aside, and zeros stand in until the thread has been told.
#include <sys/mman.h>

#include "kernel/fault.h"
#include "kernel/hosted/port.h"
#include "kernel/lock.h"
#include "kernel/machine.h"
#include "kernel/virtual.h"

enum { LOAN_LIMIT = 32 };

typedef struct {
    void *page, *set_aside; // both NULL once it is back
} Loan;

static SpinLock lock;
static Loan loans[LOAN_LIMIT];
static unsigned next_loan;

static void put_back(Loan *loan) {
    if (loan->page && mremap(loan->set_aside, SMALL_PAGE_SIZE, SMALL_PAGE_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED,
                             loan->page) == MAP_FAILED)
        hosted_fail("cannot put back a page of a mapped file");
    *loan = (Loan){0};
}

static bool is_lent(const void *page) {
    for (const Loan *loan = loans; loan < loans + LOAN_LIMIT; loan++)
        if (loan->page == page)
            return true;
    return false;
}

// The page is never unmapped meanwhile, since other threads may be touching it too.
static void lend(void *page) {
    Loan *loan = &loans[next_loan++ % LOAN_LIMIT];
    put_back(loan);
    *loan =
        (Loan){page, mremap(page, SMALL_PAGE_SIZE, SMALL_PAGE_SIZE, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL)};
    if (loan->set_aside == MAP_FAILED || mmap(page, SMALL_PAGE_SIZE, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        hosted_fail("cannot replace a lost page of a mapped file");
}

// On a signal's stack, a thread may neither halt nor be switched out.
void hosted_replace_lost_page(const void *address) {
    void *page = (void *)align_down((uintptr_t)address, SMALL_PAGE_SIZE);
    thread_defer_preemption(thread_current());
    while (!spin_try_lock(&lock))
        machine_pause();
    if (!is_lent(page))
        lend(page);
    spin_unlock(&lock);
    fault_report_lost_page();
    thread_current()->preemption_deferrals--;
}

void hosted_put_back_lost_pages(void) {
    SPIN_GUARD(&lock);
    for (Loan *loan = loans; loan < loans + LOAN_LIMIT; loan++)
        put_back(loan);
}
